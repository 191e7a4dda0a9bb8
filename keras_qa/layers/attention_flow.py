"""BiDAF's attention between a context and a question."""

from typing import Any

import keras
from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.basics import masked


class AttentionFlow(keras.layers.Layer):
    """Returns G = [c, A, c∘A, c∘B]: [batch, context, 4 * width]."""

    def __init__(self, normalized: bool = False, **kwargs: Any) -> None:
        """If its inputs are `normalized`, it starts as a scaled dot product, which already matches like words."""
        super().__init__(**kwargs)
        self.normalized = normalized

    def build(self, context_shape: tuple[int, ...]) -> None:
        width = context_shape[-1]
        self.similarity = self.add_weight((3, width), "glorot_uniform", name="similarity")
        if self.normalized:
            self.similarity.assign(ops.pad(self.similarity[:2], [[0, 1], [0, 0]], constant_values=width**-0.5))

    def call(self, context: Tensor, question: Tensor, real_context: Tensor, real_question: Tensor) -> Tensor:
        on_context, on_question, on_product = ops.unstack(self.similarity)
        # S = w1·c + w2·q + w3·(c∘q), with the first and last terms in one product: [batch, context, question]
        scores = ops.matmul(context, ops.swapaxes(question * on_product + on_context, 1, 2))
        scores += ops.sum(question * on_question, axis=-1)[:, None]

        over_question = ops.softmax(masked(scores, real_question[:, None]))
        over_context = ops.softmax(masked(ops.swapaxes(scores, 1, 2), real_context[:, None]))
        a = ops.matmul(over_question, question)
        b = ops.matmul(over_question, ops.matmul(over_context, context))  # in this order, no [context, context] matrix
        return ops.concatenate([context, a, context * a, context * b], axis=-1)
