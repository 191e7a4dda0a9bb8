"""A majority vote on character spans, so that models with different tokenizers can vote together."""

from dataclasses import dataclass

import tensorflow as tf

from keras_qa.answer import CANDIDATES, OK
from keras_qa.inference import verdicts
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.decoding import ILLEGAL
from keras_qa.inference.graph import Reading, ReadingGraph

LEAST_SUPPORT = 1e-12


@dataclass(frozen=True)
class VotingGraph:
    members: tuple[ReadingGraph, ...]
    calibrations: tuple[Calibration, ...]  # each member decides by its own

    def __call__(
        self,
        question: tf.Tensor,
        context: tf.Tensor,
        knows_slot_zero: tf.Tensor,
        gold: tf.Tensor | None = None,
        max_context_chars: int | None = None,
    ) -> Reading:
        """As `ReadingGraph` does, except that each member goes by its own calibration."""
        readings = [
            member(question, context, tf.constant(calibration.knows_slot_zero), gold, max_context_chars)
            for member, calibration in zip(self.members, self.calibrations, strict=True)
        ]
        return vote(readings, self.calibrations)


def vote_calibration(calibrations: tuple[Calibration, ...]) -> Calibration:
    return Calibration(abstains=any(calibration.abstains for calibration in calibrations))


def vote(readings: list[Reading], calibrations: tuple[Calibration, ...]) -> Reading:
    """One reading from several. Its scores are log ratios of support, so at threshold 0 the most support wins.

    A span's *support*, or an abstention's, is its votes plus its summed probability, scaled to stay under one vote.
    """
    scale = 1 / (len(readings) + 1)
    backing, abstention, status = [], tf.zeros([]), readings[0].status
    for reading, calibration in zip(readings, calibrations, strict=True):
        answer = verdicts.answers(reading, calibration)
        answered = tf.cast(answer["start"] >= 0, tf.float32)
        votes = tf.pad(answered[:, None], [[0, 0], [0, tf.shape(reading.score)[1] - 1]])
        backing.append(votes + scale * verdicts.candidates(reading, calibration)["confidence"])
        abstention += 1 - answered + scale * answer["no_answer_probability"]
        status = tf.where(status == OK, reading.status, status)

    # Every member's spans side by side: [N, members * K]
    text, start, end = (tf.concat([getattr(r, name) for r in readings], axis=1) for name in ("text", "start", "end"))
    same = tf.cast((start[:, :, None] == start[:, None]) & (end[:, :, None] == end[:, None]), tf.float32)
    support = tf.reduce_sum(same * tf.concat(backing, axis=1)[:, None], axis=2)
    is_first = tf.argmax(same, axis=2, output_type=tf.int32) == tf.range(tf.shape(same)[1])
    scores = tf.math.log((support + LEAST_SUPPORT) / (abstention + LEAST_SUPPORT)[:, None])
    score, best = tf.math.top_k(
        tf.where(is_first & (start >= 0) & (status == OK)[:, None], scores, ILLEGAL), CANDIDATES
    )

    def chosen(values: tf.Tensor, absent: object) -> tf.Tensor:
        return tf.where(score > ILLEGAL, tf.gather(values, best, batch_dims=1), absent)

    nll = tf.add_n([reading.nll for reading in readings]) / len(readings)
    return Reading(status, chosen(text, ""), score, chosen(start, -1), chosen(end, -1), nll)
