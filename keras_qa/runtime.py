"""Starts TensorFlow without its log noise. Call this before importing a module that needs TensorFlow."""

import functools
import importlib
import os

from keras_qa.errors import UserError


@functools.cache
def start_tensorflow() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    importlib.import_module("tensorflow").get_logger().setLevel("ERROR")
    backend = importlib.import_module("keras").backend.backend()
    if backend != "tensorflow":
        raise UserError(f"Keras is set to its {backend} back end. Reading text needs KERAS_BACKEND=tensorflow.")
