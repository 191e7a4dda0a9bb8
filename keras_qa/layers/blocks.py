"""QANet's encoder blocks. Every layer here maps [batch, length, width] to the same shape."""

import itertools
from typing import Any

import keras
from keras import ops

from keras_qa.config.architectures import QANetConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, sequence_dropout
from keras_qa.layers.self_attention import SegmentAttention, SelfAttention, sinusoids


class SeparableConvolution(keras.layers.Layer):
    """Its input must be zero on padding."""

    def __init__(self, width: int, kernel: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        keeps_scale = keras.initializers.RandomNormal(stddev=kernel**-0.5)
        self.depthwise = keras.layers.DepthwiseConv1D(
            kernel, padding="same", use_bias=False, depthwise_initializer=keeps_scale
        )
        self.pointwise = Linear(width, activation="relu")

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        return self.pointwise(self.depthwise(x))


class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = Linear(width, activation="relu")
        self.merge = Linear(width)

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        return self.merge(self.hidden(x))


class Residual(keras.layers.Layer):
    """x + gain · sublayer(norm(x)). Training drops the whole sublayer from a row with probability `drop`."""

    def __init__(
        self, sublayer: keras.layers.Layer, dropout: float, drop: float = 0.0, gain: float = 1.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.norm = keras.layers.LayerNormalization(epsilon=1e-5)
        self.sublayer, self.gain = sublayer, gain
        self.dropout = sequence_dropout(dropout)
        self.stochastic_depth = keras.layers.Dropout(drop, noise_shape=(None, 1, 1))

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        change = self.sublayer(self.norm(x) * ops.cast(real, x.dtype)[:, :, None], real)
        kept = ops.ones_like(x[:, :1]) * self.gain  # [batch, 1, width]: both masks in one, applied once
        return x + change * self.stochastic_depth(self.dropout(kept, training=training), training=training)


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
        self.norm = keras.layers.LayerNormalization(epsilon=1e-5)

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        for block in self.blocks:
            x = block(x, real, training=training)
        return self.norm(x)
