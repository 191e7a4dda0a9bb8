"""Insemble (Lim and Hansen): three BiDAFs in one model, which share some of their encoders."""

import math
from typing import Any

import keras
from keras import ops

from keras_qa.config.architectures import InsembleConfig
from keras_qa.layers import Tensor
from keras_qa.layers.attention_flow import AttentionFlow
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.layers.recurrent import RecurrentEncoder, RecurrentPointers
from keras_qa.models.base import SpanModel


class Member(keras.layers.Layer):
    """Its attention and pointers are its own. The model runs `encoder`, once for all who share it."""

    def __init__(
        self, config: InsembleConfig, encoder: RecurrentEncoder, modelling: RecurrentEncoder, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.encoder, self.modelling = encoder, modelling
        self.attention = AttentionFlow()
        self.pointers = RecurrentPointers(config.width, config.dropout, "gru")

    def call(self, c: Tensor, q: Tensor, slots: Tensor, asked: Tensor, training: bool = False) -> dict[str, Tensor]:
        g = self.attention(c, q, slots, asked)  # [batch, slots, 8 * width]
        return self.pointers(g, self.modelling(g, slots, training=training), slots, training=training)


class Insemble(SpanModel):
    """Its parts are the members: their losses are averaged, and so are their probabilities."""

    def __init__(self, config: InsembleConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.embedding = WordEmbedding(config, vocabulary_size)
        gru, lstm = (RecurrentEncoder(config.width, config.dropout, cell=cell) for cell in ("gru", "lstm"))
        shared, own = (RecurrentEncoder(config.width, config.dropout, depth=2, cell="gru") for _ in range(2))
        self.members = [Member(config, gru, shared), Member(config, gru, own), Member(config, lstm, shared)]

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        context, question = self.embedding(inputs, training=training)
        encoded = {
            encoder: [encoder(*side, training=training) for side in (context, question)]
            for encoder in dict.fromkeys(member.encoder for member in self.members)
        }
        logits = [
            member(*encoded[member.encoder], context.mask, question.mask, training=training) for member in self.members
        ]

        outputs = {}
        for side in ("start", "end"):
            outputs[f"{side}_parts"] = parts = ops.stack([each[side] for each in logits], axis=1)  # [batch, 3, slots]
            outputs[side] = ops.logsumexp(ops.log_softmax(parts), axis=1) - math.log(len(logits))
        return outputs | {"part_weights": ops.ones_like(parts[:, :, 0]) / len(logits)}
