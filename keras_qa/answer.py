"""The serving contract: its limits and its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

MAX_QUESTION_CHARS = 2_000
MAX_CONTEXT_CHARS = 200_000
CANDIDATES = 10
OK = "ok"

BlankAnswers = Literal["unanswerable", "unlabelled"]  # what a blank in a table of labels stands for


@dataclass(frozen=True)
class Answer:
    """One prediction. `context[start:end] == answer`; an abstention is `""` at -1, -1."""

    answer: str
    start: int
    end: int
    confidence: float  # the probability that this prediction, an abstention included, is an exact match
    no_answer_probability: float
    status: str  # "ok", or why the row was refused


@dataclass(frozen=True)
class Candidate:
    """One of the best distinct spans, whether or not the model would rather abstain."""

    answer: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class Finding(Candidate):
    """A span of a document. Its offsets count from the start of the file's text."""

    file: str
    line: int
    sentence: str


@dataclass(frozen=True)
class DocumentAnswer(Answer):
    """An answer from a set of documents. An abstention has no file, line or sentence."""

    file: str | None = None
    line: int | None = None
    sentence: str | None = None
    candidates: Sequence[Finding] = ()
