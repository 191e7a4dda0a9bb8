"""What `evaluate` scores: models, their vote, or a file of predictions."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keras_qa.answer import OK
from keras_qa.data.examples import Example
from keras_qa.errors import UserError
from keras_qa.evaluation.fitting import calibration_error
from keras_qa.evaluation.predictions import read_predictions
from keras_qa.evaluation.scores import Scores, mark, score
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.sources import start_tensorflow_for
from keras_qa.storage import Path


@dataclass(frozen=True)
class System:
    """Each list and array has one entry a question. A file of predictions may have only `predictions`."""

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


def recorded_system(path: Path, examples: Sequence[Example]) -> System:
    """A file of predictions, with its offsets and confidences if every row has them."""
    by_id = read_predictions(path)
    rows = [by_id.get(example.question.id) for example in examples]
    if by_id and not any(rows):
        given, wanted = next(iter(by_id)), examples[0].question.id
        raise UserError(f"{path} answers none of these questions: its first id is {given!r}, and theirs {wanted!r}.")
    answers = [row.answer if row else None for row in rows]
    system = System(path.name, score([example.question for example in examples], answers), answers)
    if not by_id or any(row.start is None or row.confidence is None for row in by_id.values()):
        return system
    starts, confidence = zip(*((row.start, row.confidence) if row else (-1, 0.0) for row in rows), strict=True)
    scores = system.scores | {"ece": calibration_error(np.array(confidence), system.marks(examples)[:, 0])}
    return dataclasses.replace(system, scores=scores, starts=starts, confidence=np.array(confidence))


def assess_systems(sources: Sequence[ModelSource], examples: Sequence[Example]) -> list[System]:
    """Each model, and then their vote if there are several. Every model reads the questions once."""
    start_tensorflow_for(sources)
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
