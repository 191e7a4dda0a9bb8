"""Weights by name. A name is the path of attributes from the model, such as `blocks.0.expand.kernel`."""

from collections.abc import Collection, Iterator, Mapping

import keras
import numpy as np

from keras_qa.errors import UserError


def named_weights(model: keras.Layer) -> dict[str, keras.Variable]:
    """Every weight once, under a name that does not depend on what else the process has built."""
    by_identity: dict[int, tuple[str, keras.Variable]] = {}
    for prefix, layer in named_layers(model):
        for variable in layer.weights:  # a child's weights come round again in its parent, and keep their first name
            by_identity.setdefault(id(variable), (prefix + variable.name, variable))
    return dict(by_identity.values())


def named_layers(layer: keras.Layer, prefix: str = "") -> Iterator[tuple[str, keras.Layer]]:
    """A layer and all that it holds, children first."""
    for attribute, value in sorted(vars(layer).items()):
        if attribute.startswith("_"):
            continue
        children = (
            {f"{attribute}.{n}": v for n, v in enumerate(value)} if isinstance(value, list) else {attribute: value}
        )
        for name, child in children.items():
            if isinstance(child, keras.Layer):
                yield from named_layers(child, f"{prefix}{name}.")
    yield prefix, layer


def get_weights(model: keras.Layer) -> dict[str, np.ndarray]:
    return {name: variable.numpy() for name, variable in named_weights(model).items()}


def set_weights(model: keras.Layer, weights: Mapping[str, np.ndarray], fresh: Collection[str] = ()) -> None:
    """Assigns all of a model's weights, but for the `fresh` ones, which keep their initial values."""
    variables = {name: variable for name, variable in named_weights(model).items() if name not in fresh}
    for name in sorted(variables.keys() | weights.keys()):
        needed, stored = (tuple(side[name].shape) if name in side else "absent" for side in (variables, weights))
        if needed != stored:
            raise UserError(f"The stored weights do not fit the model's settings: {name} is {stored}, not {needed}.")
        variables[name].assign(weights[name])
