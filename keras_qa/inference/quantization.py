"""Weights stored in 8 bits, and expanded again on load."""

import numpy as np

type Weights = dict[str, np.ndarray]

SCALE = ":scale"
MIN_SIZE = 4_096  # smaller arrays save little, and biases and norms are the sensitive ones


def quantize(weights: Weights) -> Weights:
    """Gives each embedding, and each output unit of a kernel, its own symmetric scale."""
    stored = {}
    for name, array in weights.items():
        if array.ndim != 2 or array.size < MIN_SIZE:
            stored[name] = array
            continue
        peak = np.abs(array).max(axis=1 if name.endswith("embeddings") else 0, keepdims=True)
        stored[name + SCALE] = scale = np.where(peak > 0, peak / 127, 1).astype(np.float32)
        stored[name] = np.ascontiguousarray(np.round(array / scale), np.int8)
    return stored


def dequantize(stored: Weights) -> Weights:
    return {
        name: array * stored[name + SCALE] if name + SCALE in stored else array
        for name, array in stored.items()
        if not name.endswith(SCALE)
    }
