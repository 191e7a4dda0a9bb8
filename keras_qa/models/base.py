"""What all models have in common, and how one is built from its settings."""

import importlib
from typing import Any, ClassVar, Self

import keras
from pydantic import TypeAdapter

from keras_qa.config.architectures import Architecture


class SpanModel(keras.Model):
    """Takes a dict of numeric tensors and returns float32 `start` and `end` logits, each [batch, 1 + context length].

    Slot 0 means "no answer". Padding gets a very low logit and changes no other. A model that is trained through
    several guesses adds `start_parts` and `end_parts` [batch, parts, slots] and their `part_weights` [batch, parts].
    """

    families: ClassVar[dict[str, type[SpanModel]]] = {}
    INPUTS: ClassVar[dict[str, tuple[str, tuple[int, ...]]]] = {  # each [batch, length, *shape]
        f"{side}_{name}": spec
        for side in ("context", "question")
        for name, spec in {"words": ("int32", ()), "chars": ("int32", (16,)), "features": ("float32", (5,))}.items()
    }

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.families[cls.__module__.rpartition(".")[2]] = cls
        keras.saving.register_keras_serializable("keras_qa")(cls)

    def __init__(self, config: Architecture, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture, self.vocabulary_size = config, vocabulary_size

    def build(self, input_shape: Any = None) -> None:
        """Creates every weight by reading a tiny example, so that no width is typed by hand."""
        self.call({name: keras.ops.ones((1, 2, *shape), dtype) for name, (dtype, shape) in self.INPUTS.items()})

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "config": self.architecture.model_dump(), "vocabulary_size": self.vocabulary_size}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        architecture: Architecture = TypeAdapter(Architecture).validate_python(config["config"])
        return cls(architecture, config["vocabulary_size"], name=config["name"])


def build_model(config: Architecture, vocabulary_size: int) -> SpanModel:
    importlib.import_module(f"keras_qa.models.{config.family}")
    model = SpanModel.families[config.family](config, vocabulary_size)
    model.build()
    return model
