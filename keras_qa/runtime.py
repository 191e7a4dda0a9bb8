"""TensorFlow without its log noise and its tracebacks. Start it here before importing a module that needs it."""

import contextlib
import functools
import importlib
import os
import re
from collections.abc import Iterator
from types import ModuleType

from keras_qa.errors import UserError

LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
SILENT = "3"
STDERR = 2


@functools.cache
def start_tensorflow() -> ModuleType:
    """Returns the module. Set `TF_CPP_MIN_LOG_LEVEL=0` to see what this hides."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")  # or every large tensor is mapped and paged in afresh
    with _without_stderr() if quiet_logs() else contextlib.nullcontext():
        tensorflow = importlib.import_module("tensorflow")
    tensorflow.get_logger().setLevel("ERROR")
    backend = importlib.import_module("keras").backend.backend()
    if backend != "tensorflow":
        raise UserError(f"Keras is set to its {backend} back end. Reading text needs KERAS_BACKEND=tensorflow.")
    return tensorflow


def quiet_logs() -> bool:
    """Silences TensorFlow's log unless the user has set its level, and says whether it is silent."""
    return os.environ.setdefault(LOG_LEVEL, SILENT) == SILENT


def choose_threads(recurrent: bool) -> None:
    """Takes effect before TensorFlow runs an op, unless the user has chosen.

    A recurrent layer's two directions run side by side, and their small ops gain nothing from more than half the cores.
    """
    if recurrent:
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max(usable_cores() // 2, 1)))


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@contextlib.contextmanager
def tensorflow_writing(folder: os.PathLike[str] | str) -> Iterator[None]:
    """Raises TensorFlow's failures to write under `folder`, such as a full disk, as the `OSError` that they are."""
    try:
        yield
    except importlib.import_module("tensorflow").errors.OpError as error:
        if failure := re.search(rf"{re.escape(os.fspath(folder))}[^;\n]*; ([\w /-]*\w)", error.message):
            raise OSError(None, failure[1], os.fspath(folder)) from error
        raise


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """TensorFlow's libraries write there as they load, before they read the log level."""
    original = os.dup(STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(original, STDERR)
        os.close(original)
