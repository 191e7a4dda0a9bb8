"""Operations in forms that are quick on a CPU. Each gives the same values in every mode and on every back end."""

import contextlib
import contextvars
import functools
import importlib
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Literal

import keras

from keras_qa.layers import Tensor

# "reading" leaves gradients to the back end, "training" uses those written here, and "xla" only compilable ops.
Mode = Literal["reading", "training", "xla"]
type Differentiated = tuple[Tensor, Callable[[Tensor], object]]  # a value, and from its gradient to the arguments'

mode = contextvars.ContextVar[Mode]("mode", default="reading")


@contextlib.contextmanager
def kernels_for(wanted: Mode) -> Iterator[None]:
    """Applies to the calls that are made, or traced, inside the block."""
    before = mode.set(wanted)
    try:
        yield
    finally:
        mode.reset(before)


def tensorflow() -> ModuleType | None:
    """The module, if its own ops may be used."""
    usable = keras.backend.backend() == "tensorflow" and mode.get() != "xla"
    return importlib.import_module("tensorflow") if usable else None


def with_gradient(function: Callable[..., Differentiated]) -> Callable[..., Tensor]:
    """Only training uses the gradient: in an export it would be stored, and keep ops from being fused."""

    @functools.wraps(function)
    def call(*tensors: Tensor) -> Tensor:
        if mode.get() == "training" and (tf := tensorflow()):
            return tf.custom_gradient(function)(*map(tf.convert_to_tensor, tensors))
        return function(*tensors)[0]

    return call


def transposed_product(left: Tensor, right: Tensor, side: Literal["a", "b"]) -> Tensor:
    """leftᵀ right for side "a", and left rightᵀ for "b", with no copy on TensorFlow."""
    if tf := tensorflow():
        return tf.matmul(left, right, **{f"transpose_{side}": True})
    return keras.ops.einsum("...ki,...kj->...ij" if side == "a" else "...ik,...jk->...ij", left, right)
