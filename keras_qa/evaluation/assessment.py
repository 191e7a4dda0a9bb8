"""A model's reading of labelled questions, from which come its calibration and its scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from keras_qa.answer import OK
from keras_qa.console import progress_bar
from keras_qa.data.alignment import align
from keras_qa.data.examples import Example, Question
from keras_qa.documents.answerer import chunks
from keras_qa.evaluation import fitting
from keras_qa.evaluation.precision import PrecisionFit, fit_precision
from keras_qa.evaluation.scores import Scores, mark, score
from keras_qa.inference import verdicts
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.graph import Reading
from keras_qa.inference.reader import CHUNK_ROWS, Reader, answers_of


@dataclass(frozen=True)
class Assessment:
    questions: list[Question]
    reading: Reading
    has_loss: np.ndarray  # [N]: false where the row was refused or its gold answer is not in its context

    @property
    def best_spans(self) -> list[str]:
        return [text.decode() for text in self.reading.text.numpy()[:, 0]]

    def scores(self, calibration: Calibration) -> Scores:
        """The official scores with `avna`, `nll`, the calibration error `ece`, and `refused` if any row was."""
        answers = answers_of(self.reading, calibration)
        predictions = [answer.answer if answer.status == OK else None for answer in answers]
        scores = score(self.questions, predictions)
        if "missing" in scores:
            scores["refused"] = scores.pop("missing")
        if self.has_loss.any():
            scores["nll"] = float(self.reading.nll.numpy()[self.has_loss].mean())
        exact = np.array([mark(*pair).exact for pair in zip(self.questions, predictions, strict=True)])
        return scores | {"ece": fitting.calibration_error(np.array([answer.confidence for answer in answers]), exact)}

    def validation_scores(self, calibration: Calibration) -> dict[str, Scores]:
        """With the `calibration` that was fitted here, and with the model's own verdicts, as papers report them."""
        return {
            "validation": self.scores(calibration),
            "untuned": self.scores(Calibration(abstains=calibration.abstains)),
        }

    def calibrate(self, prior: Calibration) -> Calibration:
        """Fits the threshold for F1, and both probabilities. What this data cannot tell stays as in `prior`."""
        read = self.reading.start.numpy()[:, 0] >= 0
        exact, f1, _ = np.array([mark(*pair) for pair in zip(self.questions, self.best_spans, strict=True)], float).T
        answerable = np.array([bool(question.answers) for question in self.questions])
        null_features, span_features = (x.numpy() for x in verdicts.features(self.reading, prior.abstains))

        known, trust = read & answerable, fitting.FITTED_TRUST * prior.fitted
        fitted = {"fitted": True, "correct": fitting.logistic(span_features[known], exact[known], prior.correct, trust)}
        if prior.abstains and known.any() and (read & ~answerable).any():
            null_scores, gains = -self.reading.score.numpy()[read, 0].astype(float), (f1 - ~answerable)[read]
            fitted["threshold"] = fitting.best_threshold(
                null_scores, gains, prior.threshold, fitting.RELUCTANCE * len(gains) ** 0.5
            )
            fitted["unanswerable"] = fitting.logistic(null_features[read], ~answerable[read], prior.unanswerable, trust)
        return prior.model_copy(update=fitted)

    def fit_precision(self, calibration: Calibration, target: float) -> PrecisionFit:
        answers = zip(self.questions, answers_of(self.reading, calibration), strict=True)
        given = [(answer.confidence, mark(q, answer.answer).exact) for q, answer in answers if answer.start >= 0]
        confidence, exact = np.array(given, float).reshape(-1, 2).T
        return fit_precision(confidence, exact, len(self.questions), target)


def assess(reader: Reader, examples: Sequence[Example], on_progress: Callable[[float], None]) -> Assessment:
    spans = [_gold_span(example) for example in examples]
    gold = np.array([span or (0, 0) for span in spans], np.int32)
    readings, done = [], 0
    for chunk in chunks(((example.question.text, example.context) for example in examples), CHUNK_ROWS):
        readings.append(reader.read(chunk, gold[done : done + len(chunk)]))
        done += len(chunk)
        on_progress(done / len(examples))
    reading = Reading(*(tf.concat(field, axis=0) for field in zip(*readings, strict=True)))
    has_loss = (reading.status == OK).numpy() & np.array([span is not None for span in spans])
    return Assessment([example.question for example in examples], reading, has_loss)


def assess_with_progress(reader: Reader, examples: Sequence[Example]) -> Assessment:
    with progress_bar("evaluate") as show:
        return assess(reader, examples, lambda done: show(done, f"of {len(examples):,} questions"))


def _gold_span(example: Example) -> tuple[int, int] | None:
    aligned = align(*example)
    return None if aligned.skipped else aligned.question.span
