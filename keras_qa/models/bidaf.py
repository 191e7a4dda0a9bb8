"""Bidirectional Attention Flow (Seo et al., 2017), with a no-answer slot."""

from typing import Any

from keras_qa.config.architectures import BiDAFConfig
from keras_qa.layers import Tensor
from keras_qa.layers.attention_flow import AttentionFlow
from keras_qa.layers.blocks import Block, FeedForward, Residual
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.layers.recurrent import RecurrentEncoder, RecurrentPointers
from keras_qa.layers.self_attention import SelfAttention
from keras_qa.models.base import SpanModel


class BiDAF(SpanModel):
    def __init__(self, config: BiDAFConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        width, dropout, cell = config.width, config.dropout, config.cell
        self.embedding = WordEmbedding(config, vocabulary_size)
        if config.self_attention:
            self.encoder = Block(
                [Residual(part, dropout) for part in (SelfAttention(width, config.heads), FeedForward(width))]
            )
        else:
            self.encoder = RecurrentEncoder(width, dropout, cell=cell)
        self.attention = AttentionFlow()
        self.modelling = RecurrentEncoder(width, dropout, depth=2, cell=cell)
        self.pointers = RecurrentPointers(width, dropout, cell)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        (context, slots), (question, asked) = self.embedding(inputs, training=training)
        c = self.encoder(context, slots, training=training)  # [batch, slots, d]: d is 2 * width if recurrent
        q = self.encoder(question, asked, training=training)  # [batch, question, d]
        g = self.attention(c, q, slots, asked)  # [batch, slots, 4 * d]
        m = self.modelling(g, slots, training=training)  # [batch, slots, 2 * width]
        return self.pointers(g, m, slots, training=training)
