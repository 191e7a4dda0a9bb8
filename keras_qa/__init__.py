"""Extractive question answering in Keras 3 and TensorFlow."""

import importlib
from typing import TYPE_CHECKING, Any

from keras_qa.answer import Answer, Candidate, DocumentAnswer, Finding
from keras_qa.errors import UserError

if TYPE_CHECKING:
    from keras_qa.documents.collection import Documents
    from keras_qa.inference.reader import Reader

__all__ = ["Answer", "Candidate", "DocumentAnswer", "Documents", "Finding", "Reader", "UserError"]


def __getattr__(name: str) -> Any:
    """Imports the heavy names on first use. `Reader` brings TensorFlow."""
    if name == "Documents":
        return importlib.import_module("keras_qa.documents.collection").Documents
    if name == "Reader":
        importlib.import_module("keras_qa.runtime").start_tensorflow()
        return importlib.import_module("keras_qa.inference.reader").Reader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
