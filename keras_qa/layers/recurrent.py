"""Recurrent encoders, and the output layer that is built on one."""

from typing import Any

import keras

from keras_qa.config.architectures import Cell
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Pointer, scaled_glorot, sequence_dropout
from keras_qa.layers.kernels.recurrent import bidirectional


def _lstm(width: int, **kwargs: Any) -> keras.layers.LSTM:
    """With Keras' initial weights each LSTM shrinks its input severalfold, and a stack of them is slow to start."""
    return keras.layers.LSTM(
        width,
        kernel_initializer=scaled_glorot(2),
        recurrent_initializer=keras.initializers.Orthogonal(0.5),
        bias_initializer=keras.initializers.Constant([0.0] * 3 * width + [2.0] * width),  # the output gate is open
        unit_forget_bias=False,
        **kwargs,
    )


CELLS = {"lstm": _lstm, "gru": keras.layers.GRU}


class RecurrentEncoder(keras.layers.Layer):
    """Bidirectional LSTMs or GRUs, each followed by dropout: [batch, length, any] -> [batch, length, 2 * width]."""

    def __init__(self, width: int, dropout: float, depth: int = 1, cell: Cell = "lstm", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stack = [keras.layers.Bidirectional(CELLS[cell](width, return_sequences=True)) for _ in range(depth)]
        self.dropout = sequence_dropout(dropout)

    def build(self, x_shape: tuple[int, ...]) -> None:
        for layer in self.stack:
            layer.build(x_shape)
            x_shape = layer.compute_output_shape(x_shape)

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        for layer in self.stack:
            x = self.dropout(bidirectional(layer, x, real, training), training=training)
        return x


class RecurrentPointers(keras.layers.Layer):
    """BiDAF's output layer: start = linear(G, M) and end = linear(G, recurrent(M)), each [batch, slots]."""

    def __init__(self, width: int, dropout: float, cell: Cell = "lstm", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.end_encoder = RecurrentEncoder(width, dropout, cell=cell)
        self.start = Pointer()
        self.end = Pointer()

    def call(self, g: Tensor, m: Tensor, slots: Tensor, training: bool = False) -> dict[str, Tensor]:
        m_end = self.end_encoder(m, slots, training=training)
        return {"start": self.start([g, m], slots), "end": self.end([g, m_end], slots)}
