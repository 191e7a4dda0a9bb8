"""Attention that passes over its [queries, keys] matrices as few times as it can."""

from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import Differentiated, transposed_product, with_gradient


@with_gradient
def attend(query: Tensor, key: Tensor, value: Tensor, of_keys: Tensor, *of_pairs: Tensor) -> Differentiated:
    """softmax(query·key + of_keys + of_pairs) value, on [batch, heads, length, head].

    `of_keys` [batch, 1, keys, 1] is a mask, with no gradient. `of_pairs` is optional: [batch, heads, queries, keys].
    """
    weights = ops.softmax(sum(of_pairs, transposed_product(_widened(query, 1), _widened(key, of_keys), "b")))
    mixed = ops.matmul(weights, value)

    def gradients(upstream: Tensor) -> list[Tensor]:
        # The softmax's row sums come from its small output rather than from the matrix, as in FlashAttention.
        sums = ops.sum(upstream * mixed, axis=-1, keepdims=True)
        of_scores = weights * transposed_product(_widened(upstream, sums), _widened(value, -1), "b")
        of_key, of_value = transposed_product(of_scores, query, "a"), transposed_product(weights, upstream, "a")
        return [ops.matmul(of_scores, key), of_key, of_value, None] + [of_scores] * len(of_pairs)

    return mixed, gradients


def _widened(x: Tensor, column: Tensor) -> Tensor:
    """One more column on each side of a product adds a term to it for next to nothing."""
    if isinstance(column, int):
        return ops.pad(x, [[0, 0], [0, 0], [0, 0], [0, 1]], constant_values=column)
    return ops.concatenate([x, ops.tile(column, [1, x.shape[1] // column.shape[1], 1, 1])], axis=-1)
