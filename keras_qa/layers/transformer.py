"""The parts of a BERT-style transformer."""

from typing import Any

import keras
from keras import ops

from keras_qa.config.architectures import EncoderConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import MASKED, Linear


class SelfAttention(keras.layers.Layer):
    """Multi-head attention with one fused product for queries, keys and values: [batch, length, width] in and out."""

    def __init__(self, width: int, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads, self.head_width = heads, width // heads
        self.query_key_value = Linear(3 * width)
        self.merge = Linear(width)

    def call(self, x: Tensor, real: Tensor) -> Tensor:
        batch, length, width = ops.shape(x)
        parts = ops.reshape(self.query_key_value(x), (batch, length, 3, self.heads, self.head_width))
        query, key, value = ops.unstack(ops.transpose(parts, (2, 0, 3, 1, 4)))  # each [batch, heads, length, head]
        scores = ops.matmul(query * self.head_width**-0.5, ops.swapaxes(key, 2, 3))
        weights = ops.softmax(scores + ops.cast(~real, x.dtype)[:, None, None] * MASKED)
        return self.merge(ops.reshape(ops.swapaxes(ops.matmul(weights, value), 1, 2), (batch, length, width)))


class TransformerBlock(keras.layers.Layer):
    """Attention and a feed-forward layer, each added to its input and then normalised."""

    def __init__(self, config: EncoderConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.attention = SelfAttention(config.width, config.heads)
        self.attention_norm = keras.layers.LayerNormalization(epsilon=config.norm_epsilon)
        self.expand = Linear(config.feed_forward_width, activation="gelu")
        self.contract = Linear(config.width)
        self.output_norm = keras.layers.LayerNormalization(epsilon=config.norm_epsilon)
        self.dropout = keras.layers.Dropout(config.dropout)

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        x = self.attention_norm(x + self.dropout(self.attention(x, real), training=training))
        return self.output_norm(x + self.dropout(self.contract(self.expand(x)), training=training))
