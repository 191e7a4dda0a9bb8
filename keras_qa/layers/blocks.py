"""QANet's encoder blocks. Every layer here maps [batch, length, width] to the same shape."""

import itertools
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_qa.config.architectures import QANetConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, Norm, flat, shaped_as
from keras_qa.layers.kernels.dense import add_scaled, normalize
from keras_qa.layers.self_attention import SegmentAttention, SelfAttention, sinusoids

EPSILON = 1e-5


class SeparableConvolution(keras.layers.Layer):
    """Its input must be zero on padding."""

    def __init__(self, width: int, kernel: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        keeps_scale = keras.initializers.RandomNormal(stddev=kernel**-0.5)
        self.depthwise = self.add_weight((kernel, 1, width, 1), keeps_scale, name="depthwise")
        self.pointwise = Linear(width, activation="relu")

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        column = ops.expand_dims(x, 2)  # as an image; oneDNN's gradient for one row is many times slower
        return self.pointwise(ops.squeeze(ops.depthwise_conv(column, self.depthwise, padding="same"), 2))


class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = Linear(width, activation="relu")
        self.merge = Linear(width)

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        return self.merge(self.hidden(x))


class Residual(keras.layers.Layer):
    """x + gain · sublayer(norm(x)). Training drops the whole sublayer from a row with probability `drop`.

    The norm learns no scale or shift, since the sublayer's first product can.
    """

    def __init__(
        self, sublayer: keras.layers.Layer, dropout: float, drop: float = 0.0, gain: float = 1.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.sublayer, self.rates, self.gain = sublayer, (dropout, drop), gain
        self.seeds = keras.random.SeedGenerator()

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        normalized = normalize(flat(x), EPSILON, keep=ops.reshape(ops.cast(real, x.dtype), (-1, 1)))
        change = self.sublayer(shaped_as(x, normalized), real)
        if not training:
            return x + change * self.gain
        # One draw for each feature of a row, which holds for all of its time steps, and one for the row.
        (dropout, drop), width = self.rates, x.shape[-1]
        draws = keras.random.uniform((ops.shape(x)[0], 1, width + 1), dtype="float32", seed=self.seeds)
        features, row = ops.split(draws >= np.array([dropout] * width + [drop], np.float32), [width], axis=2)
        return add_scaled(x, change, ops.cast(features & row, x.dtype) * (self.gain / (1 - dropout) / (1 - drop)))


class Block(keras.layers.Layer):
    """Residual sublayers, which see sinusoidal positions unless the attention has relative ones."""

    def __init__(self, sublayers: list[Residual], positions: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.sublayers, self.positions = sublayers, positions

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        signal = sinusoids(ops.arange(ops.shape(x)[1]), x.shape[-1], x.dtype) if self.positions else 0.0
        x += signal
        for sublayer in self.sublayers:
            x = sublayer(x, real, training=training)
        return x - signal  # or block after block would add it, and drown the words


class Stack(keras.layers.Layer):
    """Blocks of convolutions, self-attention and a feed-forward layer, and one last norm."""

    def __init__(self, config: QANetConfig, blocks: int, convolutions: int, kernel: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        total, numbers = blocks * (convolutions + 2), itertools.count(1)
        sizes = config.width, config.heads, config.head_width

        def block() -> Block:
            attention = SegmentAttention(*sizes, config.segment) if config.segment else SelfAttention(*sizes)
            parts = [SeparableConvolution(config.width, kernel) for _ in range(convolutions)]
            sublayers = [
                Residual(part, config.dropout, drop=config.layer_drop * next(numbers) / total, gain=total**-0.5)
                for part in (*parts, attention, FeedForward(config.width))
            ]
            return Block(sublayers, positions=not config.segment)

        self.blocks = [block() for _ in range(blocks)]
        self.norm = Norm(epsilon=EPSILON)

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        for block in self.blocks:
            x = block(x, real, training=training)
        return self.norm(x)
