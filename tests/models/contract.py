"""Tiny models and batches. Nothing here imports TensorFlow."""

import keras
import numpy as np

from keras_qa.config.presets import PRESETS
from keras_qa.models.base import build_model

VOCABULARY_SIZE = 100
SMALL = {"width": 8, "char_width": 4, "vector_width": 6, "layers": 2, "heads": 2, "feed_forward_width": 12}
SMALL |= {"blocks": 1, "convolutions": 1, "embedding_convolutions": 0, "pool": 3, "rounds": 3, "segment": 3}


def tiny_model(preset, **changes):
    config = PRESETS[preset].settings.model
    keras.utils.set_random_seed(0)
    sizes = {name: value for name, value in SMALL.items() if getattr(config, name, None)}
    return build_model(config.model_copy(update=sizes | changes), VOCABULARY_SIZE)


def batch(model, lengths):
    """Inputs with these (question, context) lengths. A row's content depends only on its own lengths."""
    rows = [_row(model, *pair) for pair in lengths]
    inputs = {}
    for name, (dtype, shape) in model.INPUTS.items():
        inputs[name] = np.zeros((len(rows), max(len(row[name]) for row in rows), *shape), dtype)
        for padded, row in zip(inputs[name], rows, strict=True):
            padded[: len(row[name])] = row[name]
    return inputs


def _row(model, question, context):
    random = np.random.default_rng([question, context])
    if "piece_ids" in model.INPUTS:
        return {
            "piece_ids": random.integers(VOCABULARY_SIZE, size=question + context + 3),
            "piece_mask": np.ones(question + context + 3),
            "segment_ids": np.arange(question + context + 3) >= question + 2,
            "context_positions": question + 2 + np.arange(context),
        }
    row = {}
    for side, length in (("question", question), ("context", context)):
        row[f"{side}_words"] = random.integers(1, VOCABULARY_SIZE, length)
        row[f"{side}_chars"] = random.integers(1, 256, (length, 16)) * (
            np.arange(16) < random.integers(1, 9, (length, 1))
        )
        row[f"{side}_features"] = random.integers(2, size=(length, 5))
    return row


def logits(model, inputs):
    """[start or end, batch, slots]"""
    outputs = model(inputs)
    return np.stack([keras.ops.convert_to_numpy(outputs[side]) for side in ("start", "end")])
