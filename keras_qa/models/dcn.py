"""Dynamic Coattention Network (Xiong et al., 2017), with a no-answer slot."""

from typing import Any

import keras
from keras import ops

from keras_qa.config.architectures import DCNConfig
from keras_qa.layers import Tensor
from keras_qa.layers.coattention import CoattentionEncoder
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.layers.highway_maxout import HighwayMaxout
from keras_qa.models.base import SpanModel


class DCN(SpanModel):
    """Its parts are the decoder's rounds. A row's rounds have weight 1 until its guess repeats, and then 0."""

    def __init__(self, config: DCNConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.rounds = config.rounds
        self.embedding = WordEmbedding(config, vocabulary_size)
        self.coattention = CoattentionEncoder(config.width, config.dropout)
        self.decoder = keras.layers.LSTMCell(config.width)
        self.start_scorer = HighwayMaxout(config.width, config.pool)
        self.end_scorer = HighwayMaxout(config.width, config.pool)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        (context, slots), (question, asked) = self.embedding(inputs, training=training)
        u = self.coattention(context, question, slots, asked, training=training)  # [batch, slots, 2 * width]
        for_start, for_end = self.start_scorer.prepare(u), self.end_scorer.prepare(u)

        def choose(logits: Tensor) -> tuple[Tensor, Tensor]:
            slot = ops.argmax(logits, axis=1)
            return slot, ops.einsum("bs,bsw->bw", ops.one_hot(slot, ops.shape(u)[1], dtype=u.dtype), u)

        u_start = u_end = u[:, 0]
        states = [ops.zeros_like(u_start[:, : self.decoder.units])] * 2
        moving, guess = slots[:, :1], -1  # [batch, 1]: every row begins, with no guess
        start_logits = end_logits = 0.0
        rounds = []
        for _ in range(self.rounds):
            h, states = self.decoder(ops.concatenate([u_start, u_end], axis=-1), states)
            scores = self.start_scorer(for_start, ops.concatenate([h, u_start, u_end], axis=-1), slots)
            start_logits = ops.where(moving, scores, start_logits)
            start, u_start = choose(start_logits)
            scores = self.end_scorer(for_end, ops.concatenate([h, u_start, u_end], axis=-1), slots)
            end_logits = ops.where(moving, scores, end_logits)
            end, u_end = choose(end_logits)

            rounds.append((start_logits, end_logits, ops.cast(moving[:, 0], "float32")))
            guess, before = ops.stack([start, end], axis=1), guess
            moving &= ops.any(guess != before, axis=1, keepdims=True)

        starts, ends, weights = (ops.stack(side, axis=1) for side in zip(*rounds, strict=True))
        parts = {"start_parts": starts, "end_parts": ends, "part_weights": weights}
        return {"start": start_logits, "end": end_logits, **parts}
