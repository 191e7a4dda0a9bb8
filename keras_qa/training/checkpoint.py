"""A run's variables and position, as one file that is replaced in one step."""

import numpy as np
import safetensors
import safetensors.numpy
import tensorflow as tf

from keras_qa import storage
from keras_qa.errors import UserError
from keras_qa.storage import Path
from keras_qa.training.schedule import Position

POSITION = "position"


def save_checkpoint(path: Path, variables: list[tf.Variable], position: Position) -> None:
    arrays = {str(index): np.asarray(variable.numpy()) for index, variable in enumerate(variables)}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise FloatingPointError("a weight")
    arrays[POSITION] = np.frombuffer(position.model_dump_json().encode(), np.uint8)
    storage.write_bytes(path, safetensors.numpy.save(arrays))


def restore_checkpoint(path: Path, content: bytes, variables: list[tf.Variable]) -> Position:
    try:
        arrays = safetensors.numpy.load(content)
        position = Position.model_validate_json(arrays.pop(POSITION).tobytes())
        for variable, name in zip(variables, sorted(arrays, key=int), strict=True):
            variable.assign(arrays[name])
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it to train from the beginning.") from error
    return position
