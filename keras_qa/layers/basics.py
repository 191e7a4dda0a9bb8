"""Small parts that every family uses."""

import keras
from keras import ops

from keras_qa.layers import Tensor

MASKED = -1e4  # low enough to vanish in a softmax, and finite in float16


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    return ops.where(mask, scores, ops.cast(MASKED, scores.dtype))


def with_slot_zero(mask: Tensor) -> Tensor:
    """A context's mask, with the no-answer slot in front: [batch, 1 + length]."""
    return ops.concatenate([ops.ones_like(mask[:, :1]), mask], axis=1)


def with_first(vector: Tensor, x: Tensor) -> Tensor:
    """Puts one `vector` [width] in front of every row of `x` [batch, length, width]."""
    return ops.concatenate([ops.broadcast_to(vector, (ops.shape(x)[0], 1, x.shape[-1])), x], axis=1)


def sequence_dropout(rate: float) -> keras.layers.Dropout:
    """Dropout on [batch, length, width] with one mask for all time steps."""
    return keras.layers.Dropout(rate, noise_shape=(None, 1, None))


class Linear(keras.layers.Dense):
    """A dense layer that runs as one flat matrix product, whose gradient is far cheaper than a batched one's."""

    def call(self, inputs: Tensor) -> Tensor:
        outputs = super().call(ops.reshape(inputs, (-1, inputs.shape[-1])))
        return ops.reshape(outputs, (*ops.shape(inputs)[:-1], self.units))


class Pointer(keras.layers.Layer):
    """Scores each slot from several [batch, slots, width] views of it, without joining them: [batch, slots]."""

    def build(self, views_shape: list[tuple[int, ...]]) -> None:
        self.scorers = [Linear(1, use_bias=False) for _ in views_shape]
        for scorer, shape in zip(self.scorers, views_shape, strict=True):
            scorer.build(shape)

    def call(self, views: list[Tensor], slots: Tensor) -> Tensor:
        scores = sum(scorer(view) for scorer, view in zip(self.scorers, views, strict=True))
        return masked(ops.cast(ops.squeeze(scores, -1), "float32"), slots)
