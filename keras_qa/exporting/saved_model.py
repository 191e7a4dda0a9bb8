"""Writes a SavedModel that takes raw strings."""

from collections.abc import Callable

import tensorflow as tf

from keras_qa.answer import MAX_CONTEXT_CHARS
from keras_qa.exporting.warmup import write_warmup
from keras_qa.inference import verdicts
from keras_qa.inference.reader import Reader
from keras_qa.runtime import tensorflow_writing
from keras_qa.storage import Path
from keras_qa.text.tokens import Tensors

SIGNATURES = {"serving_default": verdicts.answers, "candidates": verdicts.candidates}


def write_saved_model(reader: Reader, folder: Path) -> None:
    graph, calibration = reader.graph, reader.calibration
    inputs = [tf.TensorSpec([None], tf.string, name) for name in ("question", "context")]

    @tf.function(input_signature=inputs, autograph=False)  # traced and stored once for both signatures
    def read(question: tf.Tensor, context: tf.Tensor) -> tuple[tf.Tensor, ...]:
        message = "question and context must have the same number of rows"
        with tf.control_dependencies([tf.debugging.assert_equal(tf.size(question), tf.size(context), message)]):
            question, context = tf.identity(question), tf.identity(context)
        return graph(question, context, tf.constant(calibration.knows_slot_zero), max_context_chars=MAX_CONTEXT_CHARS)

    def signature(outputs: Callable[..., Tensors]) -> Callable[..., Tensors]:
        return tf.function(
            lambda question, context: outputs(read(question, context), calibration), inputs, autograph=False
        )

    # A module that holds the Keras model itself loses its variables when served, so it holds their values.
    module = tf.Module()
    module.weights = [variable.value for member in graph.members for variable in member.model.weights]
    module.tokenizers = [member.tokenizer for member in graph.members]
    with tensorflow_writing(folder):
        tf.saved_model.save(module, str(folder), {name: signature(outputs) for name, outputs in SIGNATURES.items()})
        write_warmup(folder, SIGNATURES)
