"""The coattention encoder (Xiong et al., 2017)."""

from typing import Any

import keras
from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, masked, with_first, with_slot_zero
from keras_qa.layers.embedding import Sequence
from keras_qa.layers.recurrent import RecurrentEncoder


class CoattentionEncoder(keras.layers.Layer):
    """From an embedded context and question to U: [batch, slots, 2 * width]."""

    def __init__(self, width: int, dropout: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.encoder = RecurrentEncoder(width, dropout)
        self.sentinels = self.add_weight((2, 2 * width), "random_normal", name="sentinels")  # to attend to nothing
        self.projection = Linear(2 * width, activation="tanh", kernel_initializer="identity")  # like words match early
        self.scale = (width / 2) ** -0.5  # unscaled, the affinity is slow to learn
        self.fusion = RecurrentEncoder(width, dropout)

    def call(self, context: Tensor, question: Tensor, slots: Tensor, asked: Tensor, training: bool = False) -> Tensor:
        d, real_d = self._encode(context, slots, self.sentinels[0], training)  # [batch, 1 + slots, 2 * width]
        q, real_q = self._encode(question, asked, self.sentinels[1], training)  # [batch, 1 + question, 2 * width]
        q = self.projection(q)

        affinity = ops.matmul(d, ops.swapaxes(q * self.scale, 1, 2))  # L: [batch, 1 + slots, 1 + question]
        c_q = ops.matmul(ops.softmax(masked(ops.swapaxes(affinity, 1, 2), real_d[:, None])), d)
        c_d = ops.matmul(ops.softmax(masked(affinity, real_q[:, None])), ops.concatenate([q, c_q], axis=-1))
        return self.fusion(ops.concatenate([d, c_d], axis=-1)[:, 1:], slots, training=training)

    def _encode(self, x: Tensor, real: Tensor, sentinel: Tensor, training: bool) -> Sequence:
        return Sequence(with_first(sentinel, self.encoder(x, real, training=training)), with_slot_zero(real))
