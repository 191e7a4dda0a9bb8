"""The outputs of the serving contract, from a reading and a calibration."""

import tensorflow as tf

from keras_qa.inference.calibration import Calibration
from keras_qa.inference.graph import Reading
from keras_qa.text.tokens import Tensors

MAX_LOG_ODDS = 30.0


def features(reading: Reading, abstains: bool) -> tuple[tf.Tensor, tf.Tensor]:
    """The inputs of the two logistic models: [null score, 1] and [lead over the other spans, null score, 1]."""
    best, others = reading.score[:, 0], reading.score[:, 1:]
    null = tf.clip_by_value(-best, -MAX_LOG_ODDS, MAX_LOG_ODDS) * float(abstains)
    lead = tf.minimum(best - tf.reduce_logsumexp(others, axis=1), MAX_LOG_ODDS)
    one = tf.ones_like(null)
    return tf.stack([null, one], axis=1), tf.stack([lead, null, one], axis=1)


def answers(reading: Reading, calibration: Calibration) -> Tensors:
    """The `serving_default` outputs, each [N]."""
    no_answer, exact = _probabilities(reading, calibration)
    found = reading.start[:, 0] >= 0
    answered = found & (-reading.score[:, 0] <= calibration.threshold) if calibration.abstains else found
    answered &= exact >= calibration.min_confidence
    return {
        "answer": tf.where(answered, reading.text[:, 0], ""),
        "start": tf.where(answered, reading.start[:, 0], -1),
        "end": tf.where(answered, reading.end[:, 0], -1),
        "confidence": tf.where(found, tf.where(answered, exact, no_answer), 0.0),
        "no_answer_probability": tf.where(found, no_answer, 1.0),
        "status": reading.status,
    }


def candidates(reading: Reading, calibration: Calibration) -> Tensors:
    """The `candidates` outputs, each [N, K] but for `status`. The runners-up share what the best span leaves."""
    _, exact = _probabilities(reading, calibration)
    odds = tf.exp(reading.score[:, 1:] - reading.score[:, :1])  # against the best span
    scale = tf.minimum(exact, (1 - exact) / tf.maximum(tf.reduce_sum(odds, axis=1), 1e-12))
    confidence = tf.concat([exact[:, None], scale[:, None] * odds], axis=1)
    return {
        "answer": reading.text,
        "start": reading.start,
        "end": reading.end,
        "confidence": tf.where(reading.start >= 0, confidence, 0.0),
        "status": reading.status,
    }


def _probabilities(reading: Reading, calibration: Calibration) -> tuple[tf.Tensor, tf.Tensor]:
    """That the text has no answer, and that the best span is an exact match."""
    weights = calibration.unanswerable, calibration.correct
    no_answer, correct = (
        tf.sigmoid(tf.reduce_sum(x * w, axis=1))
        for x, w in zip(features(reading, calibration.abstains), weights, strict=True)
    )
    no_answer *= float(calibration.abstains)
    return no_answer, (1 - no_answer) * correct
