"""Serving an export over TF Serving's REST API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from serving.client import Client

__all__ = ["MODEL_NAME", "Client"]

MODEL_NAME = "qa"
LOOPBACK = "127.0.0.1"
QUEUE_SIZE = 64


def __getattr__(name: str) -> Any:
    """Imports `Client` on first use, which keeps `--help` quick."""
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("serving.client").Client
