"""Multi-head attention of a sequence to itself: [batch, length, width] in and out."""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.basics import MASKED, Linear
from keras_qa.layers.kernels.attention import attend


def sinusoids(positions: Tensor, width: int, dtype: str) -> Tensor:
    """The Transformer's position signal: [n] -> [n, width], all sines and then all cosines."""
    rates = 1e-4 ** np.linspace(0, 1, math.ceil(width / 2), dtype=np.float32)
    angles = ops.cast(positions, "float32")[:, None] * rates
    return ops.cast(ops.concatenate([ops.sin(angles), ops.cos(angles)], axis=-1)[:, :width], dtype)


class SelfAttention(keras.layers.Layer):
    """With one fused product for queries, keys and values."""

    def __init__(self, width: int, heads: int, head_width: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads, self.head_width = heads, head_width or math.ceil(width / heads)
        self.query_key_value = Linear(3 * heads * self.head_width)
        self.merge = Linear(width)

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        query, key, value = _split_heads(self.query_key_value(x), 3, self.heads)
        return self.merge(_join_heads(attend(query * self.head_width**-0.5, key, value, _bias(real, x.dtype))))


class SegmentAttention(keras.layers.Layer):
    """Transformer-XL's attention (Dai et al., 2019), in both directions.

    A segment attends to itself and to its *memory*: the segment before it in the same row, without gradient.
    The score is ((q + u)·k + (q + v)·W_R R[i - j]) / √d. All segments are computed at once, as a larger batch.
    """

    def __init__(self, width: int, heads: int, head_width: int | None, segment: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads, self.head_width, self.segment = heads, head_width or math.ceil(width / heads), segment
        self.query = Linear(heads * self.head_width, use_bias=False)
        self.key_value = Linear(2 * heads * self.head_width, use_bias=False)
        self.relative = Linear(heads * self.head_width, use_bias=False)  # W_R
        self.r_w_bias = self.add_weight((heads, 1, self.head_width), "zeros", name="r_w_bias")  # u
        self.r_r_bias = self.add_weight((heads, 1, self.head_width), "zeros", name="r_r_bias")  # v
        self.merge = Linear(width)

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        (batch, length, width), size = ops.shape(x), self.segment
        segments, memory = self._segments_and_memory(x)  # each [batch * segments, size, width]
        real, real_memory = self._segments_and_memory(ops.cast(real, x.dtype)[:, :, None])
        visible = ops.concatenate([real_memory, real], axis=1)[:, :, 0] > 0

        (query,) = _split_heads(self.query(segments), 1, self.heads)
        seen = ops.concatenate([ops.stop_gradient(memory), segments], axis=1)
        key, value = _split_heads(self.key_value(seen), 2, self.heads)  # each [.., heads, 2 * size, head]

        table = self.relative(sinusoids(ops.arange(1 - size, 2 * size), width, x.dtype))  # every i - j, of both signs
        distances = np.arange(size, 2 * size)[:, None] - np.arange(2 * size)
        relative = ops.take(ops.reshape(table, (-1, self.heads, self.head_width)), distances + size - 1, axis=0)
        scale = self.head_width**-0.5
        by_distance = ops.einsum("bhid,ijhd->bhij", query + self.r_r_bias, relative * scale)
        mixed = attend((query + self.r_w_bias) * scale, key, value, _bias(visible, x.dtype), by_distance)
        attended = self.merge(_join_heads(mixed))
        return ops.reshape(attended, (batch, -1, width))[:, :length]

    def _segments_and_memory(self, x: Tensor) -> list[Tensor]:
        """A row's first segment has zeros for memory."""
        padded = ops.pad(x, [[0, 0], [self.segment, -ops.shape(x)[1] % self.segment], [0, 0]])
        shifts = padded[:, self.segment :], padded[:, : -self.segment]
        return [ops.reshape(shifted, (-1, self.segment, x.shape[-1])) for shifted in shifts]


def _split_heads(x: Tensor, parts: int, heads: int) -> list[Tensor]:
    """[batch, length, parts * heads * head] -> `parts` times [batch, heads, length, head]"""
    x = ops.reshape(x, (*ops.shape(x)[:2], parts, heads, x.shape[-1] // (parts * heads)))
    return ops.unstack(ops.transpose(x, (2, 0, 3, 1, 4)))


def _bias(visible: Tensor, dtype: str) -> Tensor:
    """[batch, keys] -> [batch, 1, keys, 1]"""
    return ops.expand_dims(ops.cast(~visible, dtype) * MASKED, (1, 3))


def _join_heads(x: Tensor) -> Tensor:
    """[batch, heads, length, head] -> [batch, length, heads * head]"""
    joined = ops.swapaxes(x, 1, 2)
    return ops.reshape(joined, (*ops.shape(joined)[:2], x.shape[1] * x.shape[3]))
