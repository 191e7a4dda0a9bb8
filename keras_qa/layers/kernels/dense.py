"""Dense layers, and what goes between them, on flat [tokens, width] matrices."""

import functools
import math

from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import Differentiated, mode, tensorflow, transposed_product, with_gradient

ROOT_HALF = math.sqrt(0.5)


@with_gradient
def affine(x: Tensor, kernel: Tensor, bias: Tensor) -> Differentiated:
    tf = tensorflow()
    return tf.nn.bias_add(x @ kernel, bias) if tf else x @ kernel + bias, functools.partial(affine_gradients, x, kernel)


def affine_gradients(x: Tensor, kernel: Tensor, upstream: Tensor) -> list[Tensor]:
    return [transposed_product(upstream, kernel, "b"), transposed_product(x, upstream, "a"), _column_sums(upstream)]


def gelu_between(x: Tensor, first: list[Tensor], second: list[Tensor]) -> Tensor:
    """Two dense layers, each a kernel and a bias, around the exact GELU.

    In reading, oneDNN fuses GELU into the product. In training it cannot, and each pass over the wide activations
    counts: GELU(z) = u (1 + erf u) / √2 with u = z / √2, and both constants go into the weights.
    """

    def dense(x: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        return affine(x, ops.cast(kernel, x.dtype), ops.cast(bias, x.dtype))

    if mode.get() != "training":
        return dense(ops.gelu(dense(x, *first), approximate=False), *second)
    return dense(_gated(dense(x, *(weight * ROOT_HALF for weight in first))), second[0] * ROOT_HALF, second[1])


@with_gradient
def _gated(u: Tensor) -> Differentiated:
    gate = ops.erf(u) + 1
    return u * gate, lambda upstream: upstream * (gate + u * ops.exp(math.log(2 / math.sqrt(math.pi)) - u * u))


def normalize(x: Tensor, epsilon: float, keep: Tensor = 1.0) -> Tensor:
    """Gives each row mean 0 and variance 1, or makes it zero where `keep` [tokens, 1] is 0."""

    @with_gradient
    def normalized(x: Tensor) -> Differentiated:
        centred = x - _row_means(x)
        scale = ops.rsqrt(_row_means(centred * centred) + epsilon) * keep
        y = centred * scale
        return y, lambda upstream: (upstream - _row_means(upstream) - y * _row_means(upstream * y)) * scale

    return normalized(x)


@with_gradient
def rescale(x: Tensor, gamma: Tensor, beta: Tensor) -> Differentiated:
    return x * gamma + beta, lambda upstream: [upstream * gamma, _column_sums(upstream * x), _column_sums(upstream)]


@with_gradient
def add_scaled(x: Tensor, change: Tensor, scale: Tensor) -> Differentiated:
    """`scale` is a dropout mask, with no gradient."""
    return x + change * scale, lambda upstream: [upstream, upstream * scale, None]


def _row_means(x: Tensor) -> Tensor:
    tf = tensorflow()  # Keras' mean would copy bfloat16 to float32, which TensorFlow's does as it reads
    return tf.reduce_mean(x, axis=1, keepdims=True) if tf else ops.mean(x, axis=1, keepdims=True)


def _column_sums(x: Tensor) -> Tensor:
    """As a product, which is several times quicker than a sum."""
    return ops.reshape(ops.ones((1, ops.shape(x)[0]), x.dtype) @ x, (x.shape[1],))
