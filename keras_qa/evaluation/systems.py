"""What `evaluate` scores: models, their vote, or a file of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keras_qa.answer import OK
from keras_qa.data.examples import Example
from keras_qa.evaluation.scores import Scores, mark
from keras_qa.inference.folder import ModelSource
from keras_qa.runtime import start_tensorflow


@dataclass(frozen=True)
class System:
    """Each list and array has one entry a question. A file of predictions has only `predictions`."""

    name: str
    scores: Scores
    predictions: Sequence[str | None]  # None where it is missing or was refused
    starts: Sequence[int] | None = None
    confidence: np.ndarray | None = None
    null_scores: np.ndarray | None = None  # these three only if it can abstain
    best_spans: Sequence[str] = ()
    threshold: float = 0.0

    def marks(self, examples: Sequence[Example]) -> np.ndarray:
        """[questions, 3]: exact, F1 and AvNA."""
        return np.array([mark(e.question, text) for e, text in zip(examples, self.predictions, strict=True)], float)


def assess_systems(sources: Sequence[ModelSource], examples: Sequence[Example]) -> list[System]:
    """Each model, and then their vote if there are several. Every model reads the questions once."""
    start_tensorflow()
    from keras_qa.evaluation.assessment import Assessment, assess_with_progress
    from keras_qa.inference.reader import Reader, answers_of
    from keras_qa.inference.voting import vote, vote_calibration

    assessed = []
    for source in sources:
        reader = Reader.from_sources([source])
        assessed.append((source.name, assess_with_progress(reader, examples), reader.calibration))
    if len(assessed) > 1:
        _, members, calibrations = zip(*assessed, strict=True)
        reading = vote([member.reading for member in members], calibrations)
        has_loss = np.all([member.has_loss for member in members], axis=0)
        assessed.append(
            ("their vote", Assessment(members[0].questions, reading, has_loss), vote_calibration(calibrations))
        )

    systems = []
    for name, assessment, calibration in assessed:
        answers = answers_of(assessment.reading, calibration)
        system = System(
            name,
            assessment.scores(calibration),
            predictions=[answer.answer if answer.status == OK else None for answer in answers],
            starts=[answer.start for answer in answers],
            confidence=np.array([answer.confidence for answer in answers]),
            null_scores=-assessment.reading.score.numpy()[:, 0] if calibration.abstains else None,
            best_spans=assessment.best_spans,
            threshold=calibration.threshold,
        )
        systems.append(system)
    return systems
