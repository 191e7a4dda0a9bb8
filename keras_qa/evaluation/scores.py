"""Exact match and F1 as SQuAD 2.0 defines them, in percent."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from keras_qa.console import counted
from keras_qa.data.examples import Question

type Scores = dict[str, float]

STORED_NAMES = {
    "validation_before": "validation, before training",
    "validation": "validation",
    "untuned": "validation, at threshold 0",
    "test_before": "test, before training",
    "test": "test",
}
SILENT_F1 = 10  # on answerable questions; below it, a model has learned little but to abstain

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)  # ASCII only, as in the official script
_ARTICLES = re.compile(r"\b(?:an?|the)\b")


class Mark(NamedTuple):
    """How one prediction did, each from 0 to 1."""

    exact: float
    f1: float
    avna: float  # it answered an answerable question, or abstained on an unanswerable one


def mark(question: Question, prediction: str | None) -> Mark:
    """Marks a prediction against the closest gold answer. A missing prediction is wrong."""
    if prediction is None:
        return Mark(0, 0, 0)
    predicted = _words(prediction)
    golds = [words for gold in question.answers or () if (words := _words(gold.text))] or [[]]
    return Mark(
        predicted in golds, max(_f1(gold, predicted) for gold in golds), bool(prediction) == bool(question.answers)
    )


def score(questions: Sequence[Question], predictions: Sequence[str | None]) -> Scores:
    """The official script's keys, with `avna`, and `missing` if any prediction is."""
    marks = [mark(question, prediction) for question, prediction in zip(questions, predictions, strict=True)]
    groups = {"": marks}
    for prefix, answerable in (("HasAns_", True), ("NoAns_", False)):
        groups[prefix] = [
            m for m, question in zip(marks, questions, strict=True) if bool(question.answers) == answerable
        ]
    scores: Scores = {}
    for prefix, group in groups.items():
        if group:
            exact, f1, _ = (100 * fmean(column) for column in zip(*group, strict=True))
            scores |= {f"{prefix}exact": exact, f"{prefix}f1": f1, f"{prefix}total": len(group)}
    scores["avna"] = 100 * fmean(m.avna for m in marks)
    if missing := predictions.count(None):
        scores["missing"] = missing
    return scores


def summary(scores: Scores) -> str:
    names = {"exact": "EM", "f1": "F1", "avna": "AvNA", "nll": "NLL"}
    return "  ".join(f"{label} {scores[key]:.2f}" for key, label in names.items() if key in scores)


def table(scores: Scores) -> str:
    lines = [f"{'':<14}{'EM':>8}{'F1':>8}{'questions':>11}"]
    for name, prefix in (("all", ""), ("answerable", "HasAns_"), ("unanswerable", "NoAns_")):
        if f"{prefix}total" in scores:
            exact, f1, total = (scores[prefix + key] for key in ("exact", "f1", "total"))
            lines.append(f"{name:<14}{exact:>8.2f}{f1:>8.2f}{total:>11,}")
    return "\n".join([*lines, summary({key: scores[key] for key in scores.keys() & {"avna", "nll"}})])


def comparison(named: Sequence[tuple[str, Scores]]) -> str:
    width = max(len(name) for name, _ in named)
    return "\n".join(f"{name:<{width}}  {summary(scores)}" for name, scores in named)


def stored_summary(stored: dict[str, Scores]) -> str:
    """A line for each set of scores in a model folder."""
    lines = [
        f"{name:<28} {summary(stored[key])}  ({counted(stored[key]['total'], 'question')})"
        for key, name in STORED_NAMES.items()
        if key in stored
    ]
    validation = stored.get("validation", {})
    if validation.get("step") == 0:
        lines.append("Training did not help on validation data. The starting weights were kept, and only recalibrated.")
    elif stored.get("validation_before", {}).get("f1") == 100:
        lines.append("The starting model made no error on validation data, so F1 cannot show a gain.")
    if validation.get("NoAns_f1", 0) > 50 and (found := validation.get("HasAns_f1", 100)) < SILENT_F1:
        lines.append(
            f"Its F1 on answerable questions is only {found:.1f}: the score is that of abstaining. "
            "Train for longer or on more questions."
        )
    return "\n".join(lines)


def _words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _f1(gold: list[str], predicted: list[str]) -> float:
    if not gold or not predicted:
        return gold == predicted
    return 2 * (Counter(gold) & Counter(predicted)).total() / (len(gold) + len(predicted))
