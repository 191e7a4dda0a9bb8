"""One set of float32 weights, computed with in more than one precision."""

import contextlib
from collections.abc import Iterator

import keras

from keras_qa.models.weights import named_layers


@contextlib.contextmanager
def computing_in(model: keras.Layer, policy: str) -> Iterator[None]:
    """Calls made, or traced, inside the block use this Keras dtype policy."""
    before = [(layer, layer.dtype_policy) for _, layer in named_layers(model)]
    try:
        for layer, _ in before:
            layer.dtype_policy = policy
        yield
    finally:
        for layer, own in before:
            layer.dtype_policy = own
