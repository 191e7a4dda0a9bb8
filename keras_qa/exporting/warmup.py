"""The requests that a server runs on a version before it takes traffic."""

from collections.abc import Iterable

import tensorflow as tf

from keras_qa.storage import Path

WARMUP_FILE = "assets.extra/tf_serving_warmup_requests"
WARMUP_ROWS = {
    "question": [b"Who keeps bees?", b"When does the ferry leave?"],
    "context": [b"Mira keeps bees in Tartu.", b"Rain fell on the pier all morning. " * 15],
}


def write_warmup(version: Path, signatures: Iterable[str]) -> None:
    from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

    (version / WARMUP_FILE).parent.mkdir(exist_ok=True)
    with tf.io.TFRecordWriter(str(version / WARMUP_FILE)) as writer:
        for signature in signatures:
            log = PredictionLog()
            log.predict_log.request.model_spec.signature_name = signature
            for name, column in WARMUP_ROWS.items():
                log.predict_log.request.inputs[name].CopyFrom(tf.make_tensor_proto(column))
            writer.write(log.SerializeToString(deterministic=True))
