"""Small parts that every family uses."""

from typing import Any

import keras
from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.kernels.dense import affine, normalize, rescale

MASKED = -1e4  # low enough to vanish in a softmax, and finite in float16


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    return ops.where(mask, scores, ops.cast(MASKED, scores.dtype))


def with_slot_zero(mask: Tensor) -> Tensor:
    """A context's mask, with the no-answer slot in front: [batch, 1 + length]."""
    return ops.concatenate([ops.ones_like(mask[:, :1]), mask], axis=1)


def with_first(vector: Tensor, x: Tensor) -> Tensor:
    """Puts one `vector` [width] in front of every row of `x` [batch, length, width]."""
    return ops.concatenate([ops.broadcast_to(vector, (ops.shape(x)[0], 1, x.shape[-1])), x], axis=1)


def flat(x: Tensor) -> Tensor:
    """[..., width] -> [tokens, width]"""
    return x if len(x.shape) == 2 else ops.reshape(x, (-1, x.shape[-1]))


def shaped_as(model: Tensor, x: Tensor) -> Tensor:
    """Undoes `flat(model)` on `x` [tokens, any width]."""
    return x if len(model.shape) == 2 else ops.reshape(x, (*ops.shape(model)[:-1], x.shape[-1]))


def scaled_glorot(gain: float) -> keras.Initializer:
    return keras.initializers.VarianceScaling(gain**2, "fan_avg", "uniform")


def sequence_dropout(rate: float) -> keras.layers.Dropout:
    """Dropout on [batch, length, width] with one mask for all time steps."""
    return keras.layers.Dropout(rate, noise_shape=(None, 1, None))


class Linear(keras.layers.Dense):
    """A dense layer that runs as one flat matrix product, whose gradient is far cheaper than a batched one's."""

    def call(self, inputs: Tensor) -> Tensor:
        x, kernel = flat(inputs), self.kernel.value
        outputs = affine(x, kernel, self.bias.value) if self.use_bias else x @ kernel
        return shaped_as(inputs, self.activation(outputs))


class Norm(keras.layers.LayerNormalization):
    """Layer normalisation, with a quicker gradient."""

    def call(self, inputs: Tensor) -> Tensor:
        x, gamma, beta = (ops.cast(tensor, self.compute_dtype) for tensor in (flat(inputs), self.gamma, self.beta))
        return shaped_as(inputs, rescale(normalize(x, self.epsilon), gamma, beta))


class Pointer(keras.layers.Layer):
    """Scores each slot from several [batch, slots, width] views of it, without joining them: [batch, slots]."""

    def __init__(self, gain: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gain = gain  # of the initial weights

    def build(self, views_shape: list[tuple[int, ...]]) -> None:
        self.scorers = [Linear(1, use_bias=False, kernel_initializer=scaled_glorot(self.gain)) for _ in views_shape]
        for scorer, shape in zip(self.scorers, views_shape, strict=True):
            scorer.build(shape)

    def call(self, views: list[Tensor], slots: Tensor) -> Tensor:
        scores = sum(scorer(view) for scorer, view in zip(self.scorers, views, strict=True))
        return masked(ops.cast(ops.squeeze(scores, -1), "float32"), slots)
