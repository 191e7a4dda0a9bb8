"""Extractive question answering in Keras 3 and TensorFlow."""

import importlib
from typing import TYPE_CHECKING, Any

from keras_qa.answer import Answer, Candidate
from keras_qa.errors import UserError

if TYPE_CHECKING:
    from keras_qa.inference.reader import Reader

__all__ = ["Answer", "Candidate", "Reader", "UserError"]


def __getattr__(name: str) -> Any:
    """Imports `Reader`, and with it TensorFlow, on first use."""
    if name != "Reader":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    importlib.import_module("keras_qa.runtime").start_tensorflow()
    return importlib.import_module("keras_qa.inference.reader").Reader
