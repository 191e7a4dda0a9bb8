"""Scores a run's weights on validation data, and keeps the best in the model folder."""

import math
from collections.abc import Callable
from typing import NamedTuple

from keras_qa import storage
from keras_qa.answer import Answer
from keras_qa.data.examples import Example, examples_of
from keras_qa.data.manifest import PreparedData
from keras_qa.data.records import read_records
from keras_qa.evaluation.assessment import assess
from keras_qa.evaluation.scores import Scores
from keras_qa.inference.folder import MODEL_FILE, ModelInfo, open_folder, read_info, save_folder
from keras_qa.inference.reader import Reader, answers_of
from keras_qa.models.base import SpanModel
from keras_qa.models.weights import get_weights, set_weights
from keras_qa.storage import Path

SAMPLES = 10

type OnProgress = Callable[[float], None]


class Validation(NamedTuple):
    scores: Scores
    best: bool
    samples: list[tuple[Example, Answer]]


class Validator:
    def __init__(self, reader: Reader, model: SpanModel, info: ModelInfo, data: PreparedData, folder: Path) -> None:
        """`info` has the calibration that the model came with, which the scores before training use."""
        self.reader, self.model, self.info, self.data, self.folder = reader, model, info, data, folder
        self._examples = self._read("dev")

    def validate(self, on_progress: OnProgress, step: int) -> Validation:
        """The folder's own scores say what there is to beat, so a resumed run knows too."""
        assessment = assess(self.reader, self._examples, on_progress)
        if not math.isfinite(assessment.reading.nll.numpy().sum()):
            raise FloatingPointError("the validation loss")
        calibration = assessment.calibrate(self.reader.calibration)
        measured = assessment.validation_scores(calibration)
        scores = measured["validation"] = measured["validation"] | {"step": step}

        kept = read_info(self.folder).scores if (self.folder / MODEL_FILE).exists() else {}
        best = not kept or scores["f1"] >= kept["validation"]["f1"]
        if best:
            kept |= measured
            if step == 0:
                kept["validation_before"] = assessment.scores(self.info.calibration)
                if "test" in self.data.manifest.splits:
                    tested = assess(self.reader, self._read("test"), on_progress)
                    kept["test_before"] = tested.scores(self.info.calibration)
            info = self.info.model_copy(update={"calibration": calibration, "scores": kept})
            save_folder(self.folder, info, self.data.vocabulary, get_weights(self.model))
        samples = list(zip(self._examples, answers_of(assessment.reading, calibration), strict=True))
        return Validation(scores, best, samples[:: math.ceil(len(samples) / SAMPLES)])

    def test(self, on_progress: OnProgress) -> None:
        """Adds the best weights' test scores to the folder, if the data has a test set."""
        if "test" not in self.data.manifest.splits:
            return
        best = open_folder(self.folder, str(self.folder))
        assert best.read_weights
        set_weights(self.model, best.read_weights())
        scores = assess(self.reader, self._read("test"), on_progress).scores(best.info.calibration)
        info = best.info.model_copy(update={"scores": best.info.scores | {"test": scores}})
        storage.write_document(self.folder / MODEL_FILE, info)

    def _read(self, split: str) -> list[Example]:
        return list(examples_of(read_records(self.data.shards(split))))
