"""An export, loaded through a Session as TF Serving loads it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from keras_qa.errors import UserError
from keras_qa.inference.columns import plain_values
from keras_qa.storage import Path


class ServedModel:
    def __init__(self, folder: Path) -> None:
        import tensorflow_text  # noqa: F401  (registers the tokenizers' ops)

        self._session = tf.compat.v1.Session(graph=tf.Graph())
        try:
            with self._session.graph.as_default():
                self.meta_graph = tf.compat.v1.saved_model.load(self._session, ["serve"], str(folder))
        except (OSError, ValueError, RuntimeError, tf.errors.OpError) as error:
            raise UserError(f"{folder} is not a whole SavedModel: {str(error).splitlines()[0]}") from error
        self.signatures = {name: s for name, s in self.meta_graph.signature_def.items() if not name.startswith("__")}
        if not self.signatures or any(s.inputs.keys() != {"question", "context"} for s in self.signatures.values()):
            raise UserError(f"{folder} was not exported by keras-qa: it does not take a question and a context.")

    def predict(self, signature: str, columns: Mapping[str, Sequence[bytes]]) -> dict[str, list[Any]]:
        """Runs a signature on columns of strings, and returns columns of plain Python values."""
        definition = self.signatures[signature]
        feeds = {tensor.name: np.array(columns[name], object) for name, tensor in definition.inputs.items()}
        outputs = self._session.run({name: tensor.name for name, tensor in definition.outputs.items()}, feeds)
        return {name: plain_values(column) for name, column in sorted(outputs.items())}
