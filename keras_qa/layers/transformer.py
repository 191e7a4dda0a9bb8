"""The block of a BERT-style transformer."""

from typing import Any

import keras

from keras_qa.config.architectures import EncoderConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, Norm, flat, shaped_as
from keras_qa.layers.kernels.dense import gelu_between
from keras_qa.layers.self_attention import SelfAttention


class TransformerBlock(keras.layers.Layer):
    """Attention and a feed-forward layer, each added to its input and then normalised."""

    def __init__(self, config: EncoderConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.attention = SelfAttention(config.width, config.heads)
        self.attention_norm = Norm(epsilon=config.norm_epsilon)
        self.expand = Linear(config.feed_forward_width)
        self.contract = Linear(config.width)
        self.output_norm = Norm(epsilon=config.norm_epsilon)
        self.dropout = keras.layers.Dropout(config.dropout)

    def build(self, x_shape: tuple[int, ...]) -> None:
        self.expand.build(x_shape)
        self.contract.build(self.expand.compute_output_shape(x_shape))

    def call(self, x: Tensor, real: Tensor, training: bool = False) -> Tensor:
        x = self.attention_norm(x + self.dropout(self.attention(x, real), training=training))
        change = shaped_as(x, gelu_between(flat(x), self.expand.weights, self.contract.weights))
        return self.output_norm(x + self.dropout(change, training=training))
