"""The scorer of DCN's dynamic decoder."""

from typing import Any

import keras
from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, masked
from keras_qa.layers.kernels.maxima import largest


class HighwayMaxout(keras.layers.Layer):
    """r = tanh(W[h; u_start; u_end]), m1 = maxout([u_t; r]), m2 = maxout(m1), score = maxout([m1; m2])."""

    def __init__(self, width: int, pool: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pool = pool
        self.summary = Linear(width, activation="tanh", use_bias=False)
        self.first_from_slots = Linear(pool * width)
        self.first_from_summary = Linear(pool * width, use_bias=False)
        self.second = Linear(pool * width)
        self.third = Linear(pool)

    def prepare(self, u: Tensor) -> Tensor:
        """The part of m1 that is the same in every round: [batch, slots, pool * width]."""
        return self.first_from_slots(u)

    def call(self, prepared: Tensor, state: Tensor, slots: Tensor) -> Tensor:
        """Scores the slots [batch, slots], given `state` = [h; u_start; u_end]."""
        m1 = self._maxout(prepared + self.first_from_summary(self.summary(state))[:, None])
        m2 = self._maxout(self.second(m1))
        scores = ops.max(self.third(ops.concatenate([m1, m2], axis=-1)), axis=-1)
        return masked(ops.cast(scores, "float32"), slots)

    def _maxout(self, x: Tensor) -> Tensor:
        width = x.shape[-1] // self.pool
        return ops.reshape(largest(ops.reshape(x, (-1, self.pool, width))), (*ops.shape(x)[:2], width))
