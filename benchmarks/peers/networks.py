"""BiDAF and QANet at the presets' sizes. Each returns start and end logits [batch, length]."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.peers.words import VOCABULARY, Text

DROPOUT, MASKED = 0.1, -1e4


def dropout(x: Tensor, training: bool) -> Tensor:
    """One mask for all time steps."""
    return x * functional.dropout(torch.ones_like(x[:, :1]), DROPOUT) if training else x


class Embedding(nn.Module):
    def __init__(self, width: int, characters: bool) -> None:
        super().__init__()
        self.vectors = nn.Embedding(VOCABULARY, 300).requires_grad_(False)
        self.chars = nn.Embedding(256, 200, padding_idx=0) if characters else None
        self.convolution = nn.Conv1d(200, width, 5, padding=2) if characters else None
        self.projection = nn.Linear(300 + width * characters, width, bias=False)
        self.highways = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(2))
        self.features = nn.Linear(5, width, bias=False)

    def forward(self, text: Text) -> Tensor:
        distinct, occurrences = text.words.unique(return_inverse=True)  # each word of a batch is embedded once
        x = self.vectors(distinct)
        if self.chars:
            chars = text.chars.new_zeros(len(distinct), text.chars.shape[2]).index_put_([occurrences], text.chars)
            x = torch.cat([x, self.convolution(self.chars(chars).mT).amax(dim=2).relu()], dim=-1)
        x = self.projection(functional.dropout(x, DROPOUT, self.training))
        for highway in self.highways:
            gate, transformed = highway(x).chunk(2, dim=-1)
            x = torch.lerp(x, transformed.relu(), gate.sigmoid())
        return functional.embedding(occurrences, x) + self.features(text.features)


class AttentionFlow(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.similarity = nn.Parameter(torch.randn(3, width) * width**-0.5)

    def forward(self, c: Tensor, q: Tensor, slots: Tensor, asked: Tensor) -> Tensor:
        on_context, on_question, on_product = self.similarity
        scores = c @ (q * on_product + on_context).mT + (q @ on_question)[:, None]
        over_question = scores.masked_fill(~asked[:, None], MASKED).softmax(2)
        over_context = scores.masked_fill(~slots[:, :, None], MASKED).softmax(1)
        a, b = over_question @ q, over_question @ (over_context.mT @ c)
        return torch.cat([c, a, c * a, c * b], dim=-1)


class Pointer(nn.Module):
    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.scorers = nn.ModuleList(nn.Linear(width, 1, bias=False) for width in widths)

    def forward(self, slots: Tensor, *views: Tensor) -> Tensor:
        scores = sum(scorer(view) for scorer, view in zip(self.scorers, views, strict=True))
        return scores[:, :, 0].float().masked_fill(~slots, MASKED)


class BiDAF(nn.Module):
    """Its LSTMs read the padding too. Packed sequences would be exact, and several times slower on a CPU."""

    def __init__(self, characters: bool, width: int = 100) -> None:
        super().__init__()
        self.embedding, self.attention = Embedding(width, characters), AttentionFlow(2 * width)
        self.lstms = nn.ModuleList(
            nn.LSTM(given * width, width, batch_first=True, bidirectional=True) for given in (1, 8, 2, 2)
        )
        self.start, self.end = Pointer(8 * width, 2 * width), Pointer(8 * width, 2 * width)

    def forward(self, context: Text, question: Text) -> tuple[Tensor, Tensor]:
        def lstm(number: int, x: Tensor) -> Tensor:
            return dropout(self.lstms[number](x)[0], self.training)

        slots, asked = context.words > 0, question.words > 0
        g = self.attention(lstm(0, self.embedding(context)), lstm(0, self.embedding(question)), slots, asked)
        m = lstm(2, lstm(1, g))
        return self.start(slots, g, m), self.end(slots, g, lstm(3, m))


class Convolution(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(width, width, (1, kernel), padding=(0, kernel // 2), groups=width, bias=False)
        self.pointwise = nn.Linear(width, width)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        channels_last = (x * real[:, :, None])[:, None].permute(0, 3, 1, 2)  # the quick layout, with no copy
        return self.pointwise(self.depthwise(channels_last)[:, :, 0].mT).relu()


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int = 8) -> None:
        super().__init__()
        self.heads, self.query_key_value, self.merge = heads, nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        parts = self.query_key_value(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(*parts, attn_mask=real[:, None, None])
        return self.merge(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.merge = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        return self.merge(self.hidden(x).relu())


class Stack(nn.Module):
    def __init__(self, width: int, blocks: int, convolutions: int, kernel: int) -> None:
        super().__init__()
        self.sublayers = nn.ModuleList()
        for _ in range(blocks):
            self.sublayers += [Convolution(width, kernel) for _ in range(convolutions)]
            self.sublayers += [SelfAttention(width), FeedForward(width)]
        self.norm, self.last_norm = nn.LayerNorm(width, elementwise_affine=False), nn.LayerNorm(width)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        angles = torch.arange(x.shape[1])[:, None] * torch.logspace(0, -4, x.shape[2] // 2)
        positions, total = torch.cat([angles.sin(), angles.cos()], dim=-1).to(x.dtype), len(self.sublayers)
        x = x + positions
        for number, sublayer in enumerate(self.sublayers, 1):
            if not self.training or torch.rand(()) > DROPOUT * number / total:  # a dropped sublayer is skipped
                x = torch.add(x, dropout(sublayer(self.norm(x), real), self.training), alpha=total**-0.5)
        return self.last_norm(x - positions)


class QANet(nn.Module):
    def __init__(self, width: int = 128) -> None:
        super().__init__()
        self.embedding, self.attention = Embedding(width, characters=True), AttentionFlow(width)
        self.encoder, self.modelling = Stack(width, 1, 4, 7), Stack(width, 7, 2, 5)
        self.projection = nn.Linear(4 * width, width)
        self.start, self.end = Pointer(width, width), Pointer(width, width)

    def forward(self, context: Text, question: Text) -> tuple[Tensor, Tensor]:
        slots, asked = context.words > 0, question.words > 0
        c, q = self.encoder(self.embedding(context), slots), self.encoder(self.embedding(question), asked)
        m0 = self.modelling(self.projection(self.attention(c, q, slots, asked)), slots)
        m1 = self.modelling(m0, slots)
        return self.start(slots, m0, m1), self.end(slots, m0, self.modelling(m1, slots))


NETWORKS = {"bidaf": lambda: BiDAF(characters=False), "bidaf-char": lambda: BiDAF(characters=True), "qanet": QANet}
