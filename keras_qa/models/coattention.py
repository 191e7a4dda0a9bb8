"""A coattention encoder under BiDAF's modelling and output layers."""

from typing import Any

from keras_qa.config.architectures import CoattentionConfig
from keras_qa.layers import Tensor
from keras_qa.layers.coattention import CoattentionEncoder
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.layers.recurrent import RecurrentEncoder, RecurrentPointers
from keras_qa.models.base import SpanModel


class Coattention(SpanModel):
    def __init__(self, config: CoattentionConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.embedding = WordEmbedding(config, vocabulary_size)
        self.coattention = CoattentionEncoder(config.width, config.dropout)
        self.modelling = RecurrentEncoder(config.width, config.dropout, depth=2)
        self.pointers = RecurrentPointers(config.width, config.dropout)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        (context, slots), (question, asked) = self.embedding(inputs, training=training)
        u = self.coattention(context, question, slots, asked, training=training)  # [batch, slots, 2 * width]
        m = self.modelling(u, slots, training=training)  # [batch, slots, 2 * width]
        return self.pointers(u, m, slots, training=training)
