"""Recurrent encoders."""

from typing import Any

import keras

from keras_qa.layers import Tensor
from keras_qa.layers.basics import sequence_dropout
from keras_qa.layers.kernels import bidirectional


class RecurrentEncoder(keras.layers.Layer):
    """Stacked bidirectional LSTMs, each followed by dropout: [batch, length, any] -> [batch, length, 2 * width]."""

    def __init__(self, width: int, dropout: float, depth: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stack = [keras.layers.Bidirectional(keras.layers.LSTM(width, return_sequences=True)) for _ in range(depth)]
        self.dropout = sequence_dropout(dropout)

    def build(self, x_shape: tuple[int, ...]) -> None:
        for layer in self.stack:
            layer.build(x_shape)
            x_shape = layer.compute_output_shape(x_shape)

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        for layer in self.stack:
            x = self.dropout(bidirectional(layer, x, real, training), training=training)
        return x
