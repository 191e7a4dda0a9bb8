"""Bidirectional Attention Flow (Seo et al., 2017), with a no-answer slot."""

from typing import Any

from keras_qa.config.architectures import BiDAFConfig
from keras_qa.layers import Tensor
from keras_qa.layers.attention_flow import AttentionFlow
from keras_qa.layers.basics import Pointer
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.layers.recurrent import RecurrentEncoder
from keras_qa.models.base import SpanModel


class BiDAF(SpanModel):
    def __init__(self, config: BiDAFConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.embedding = WordEmbedding(config, vocabulary_size)
        self.encoder = RecurrentEncoder(config.width, config.dropout)
        self.attention = AttentionFlow()
        self.modelling = RecurrentEncoder(config.width, config.dropout, depth=2)
        self.end_encoder = RecurrentEncoder(config.width, config.dropout)
        self.start_pointer = Pointer()
        self.end_pointer = Pointer()

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        (context, slots), (question, asked) = self.embedding(inputs, training=training)
        c = self.encoder(context, slots, training=training)  # [batch, slots, 2 * width]
        q = self.encoder(question, asked, training=training)  # [batch, question, 2 * width]
        g = self.attention(c, q, slots, asked)  # [batch, slots, 8 * width]
        m = self.modelling(g, slots, training=training)  # [batch, slots, 2 * width]
        m_end = self.end_encoder(m, slots, training=training)
        return {"start": self.start_pointer([g, m], slots), "end": self.end_pointer([g, m_end], slots)}
