"""Windows of word pieces, cut as transformers' question-answering example cuts them."""

import torch
from transformers import BatchEncoding, PreTrainedTokenizerBase

from benchmarks.peers.squad import Question, buckets

LONGEST = 30


def windows(tokenizer: PreTrainedTokenizerBase, questions: list[Question], **options: object) -> BatchEncoding:
    texts, contexts = [question.text for question in questions], [question.context for question in questions]
    cutting = {"max_length": 384, "stride": 128, "truncation": "only_second", "return_overflowing_tokens": True}
    return tokenizer(texts, contexts, return_offsets_mapping=True, **cutting, **options)


def batches(tokenizer: PreTrainedTokenizerBase, questions: list[Question], size: int) -> list[dict[str, torch.Tensor]]:
    """Padded and labelled, with windows of similar length together."""
    cut = windows(tokenizer, questions)

    def row(number: int) -> dict[str, object]:
        span = questions[cut["overflow_to_sample_mapping"][number]].span
        ends = [cut.char_to_token(number, at, 1) for at in (span[0], span[1] - 1)] if span else [None]
        start, end = (0, 0) if None in ends else ends
        inputs = {name: cut[name][number] for name in tokenizer.model_input_names}
        return inputs | {"start_positions": start, "end_positions": end}

    chosen = buckets(list(map(len, cut["input_ids"])), size)
    return [dict(tokenizer.pad(list(map(row, numbers)), return_tensors="pt")) for numbers in chosen]


@torch.inference_mode()
def answer(tokenizer: PreTrainedTokenizerBase, model: torch.nn.Module, question: Question) -> str:
    """The best span of up to 30 pieces, against the lowest null score."""
    cut = windows(tokenizer, [question], padding=True, return_tensors="pt")
    logits = model(**{name: cut[name] for name in tokenizer.model_input_names})
    spans = []
    for window, start, end in zip(cut.encodings, logits.start_logits, logits.end_logits, strict=True):
        inside = torch.tensor([side == 1 for side in window.sequence_ids])
        scores = (start[:, None] + end).masked_fill(~(inside[:, None] & inside).triu().tril(LONGEST - 1), -torch.inf)
        first, last = divmod(int(scores.argmax()), len(scores))
        spans.append((float(scores.max()), question.context[window.offsets[first][0] : window.offsets[last][1]]))
    score, text = max(spans)
    return text.strip() if score >= (logits.start_logits[:, 0] + logits.end_logits[:, 0]).min() else ""
