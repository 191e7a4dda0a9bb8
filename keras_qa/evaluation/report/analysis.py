"""The report's figures. `marks` is [systems, questions, 3]: exact, F1 and AvNA, each from 0 to 1."""

import bisect
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from keras_qa.data.examples import Example
from keras_qa.evaluation.fitting import BINS, confidence_bins
from keras_qa.evaluation.scores import mark
from keras_qa.evaluation.systems import System

RESAMPLES = 1_000
MIN_UNITS = 5  # resampling fewer articles, or contexts, says nothing
MIN_BIN = 5  # questions, for a point of the reliability diagram
QUESTION_TYPES = ("who", "what", "when", "where", "why", "how", "which", "other")
CONTEXT_WORDS = {0: "under 100", 100: "100 to 199", 200: "200 to 399", 400: "400 to 1,999", 2_000: "2,000 or more"}
ANSWER_WORDS = {0: "no answer", 1: "1", 2: "2", 3: "3 to 5", 6: "6 to 10", 11: "11 or more"}

_QUESTION_WORD = re.compile(r"\b(?:(who)(?:m|se)?|(what|when|where|why|how|which))\b")


class Group(NamedTuple):
    name: str
    questions: int
    f1: list[float]  # for each system


def question_type(question: str) -> str:
    """The first question word decides."""
    match = _QUESTION_WORD.search(question.lower())
    return (match[1] or match[2]) if match else "other"


class Resampled(NamedTuple):
    scores: np.ndarray  # [resamples, systems, 3]
    units: int
    unit: str


def resampled(marks: np.ndarray, examples: Sequence[Example], titles: Mapping[str, str]) -> Resampled:
    """Scores on articles drawn with replacement, or on contexts if there are few titles.

    Questions on one article are not independent. All systems get the same draws, so their differences are paired.
    """
    by_title = len(set(titles.values()) - {""}) >= MIN_UNITS
    numbers: dict[str, int] = {}
    keys = ((by_title and titles[context]) or context for _, context in examples)
    article = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    sums, sizes = np.zeros((len(numbers), len(marks), 3)), np.bincount(article)
    np.add.at(sums, article, marks.swapaxes(0, 1))
    random = np.random.default_rng(0)
    draws = (random.integers(len(numbers), size=len(numbers)) for _ in range(RESAMPLES))
    scores = np.array([100 * sums[drawn].sum(axis=0) / sizes[drawn].sum() for drawn in draws])
    return Resampled(scores, len(numbers), "article" if by_title else "context")


def breakdowns(marks: np.ndarray, examples: Sequence[Example]) -> dict[str, list[Group]]:
    def groups(names: Sequence[str], labels: list[str]) -> list[Group]:
        members = {name: np.array(labels) == name for name in names if name in labels}
        return [Group(name, int(m.sum()), (100 * marks[:, m, 1].mean(axis=1)).tolist()) for name, m in members.items()]

    def by_words(bands: dict[int, str], texts: list[str]) -> list[Group]:
        names, lengths = list(bands.values()), {text: len(text.split()) for text in set(texts)}
        return groups(names, [names[bisect.bisect(list(bands), lengths[text]) - 1] for text in texts])

    return {
        "question type": groups(QUESTION_TYPES, [question_type(question.text) for question, _ in examples]),
        "words in the context": by_words(CONTEXT_WORDS, [context for _, context in examples]),
        "words in the answer": by_words(ANSWER_WORDS, [q.answers[0].text if q.answers else "" for q, _ in examples]),
    }


def abstention_table(system: System, examples: Sequence[Example]) -> list[list[int]]:
    """Rows: answerable, unanswerable. Columns: answered, abstained."""
    table = [[0, 0], [0, 0]]
    for (question, _), text in zip(examples, system.predictions, strict=True):
        if text is not None:
            table[not question.answers][not text] += 1
    return table


def threshold_curve(system: System, examples: Sequence[Example], thresholds: np.ndarray) -> np.ndarray:
    """F1 at each threshold."""
    assert system.null_scores is not None
    answering, abstaining = np.array(
        [
            (0, 0) if text is None else (mark(question, best).f1, mark(question, "").f1)
            for (question, _), best, text in zip(examples, system.best_spans, system.predictions, strict=True)
        ],
        float,
    ).T
    return np.array([100 * np.mean(np.where(system.null_scores <= t, answering, abstaining)) for t in thresholds])


def reliability(confidence: np.ndarray, exact: np.ndarray) -> list[tuple[float, float]]:
    """The mean confidence and the share of exact matches in each bin, in percent."""
    members = confidence_bins(confidence) == np.arange(BINS)[:, None]
    return [(100 * confidence[m].mean(), 100 * exact[m].mean()) for m in members if m.sum() >= MIN_BIN]
