"""Finds where gold answers really stand in their context, and which questions cannot be used."""

from typing import NamedTuple

from keras_qa.answer import MAX_QUESTION_CHARS
from keras_qa.data.examples import Gold, Question


class Aligned(NamedTuple):
    question: Question
    repaired: bool = False  # an offset was wrong or missing
    skipped: str | None = None  # why the question cannot be used


def align(question: Question, context: str) -> Aligned:
    """Corrects a question's offsets. Its first answer is then a slice of the context, unless it is skipped."""
    if reason := _unusable(question, context):
        return Aligned(question, skipped=reason)
    golds = question.answers or ()
    found = [find(gold, context) for gold in golds]
    if golds and not any(found):
        return Aligned(question, skipped="answer not in its context")
    repaired = any(new and not _in_place(old, context) for old, new in zip(golds, found, strict=True))
    # A wording that is not in the context is no label, but still counts when scoring.
    unplaced = [Gold(old.text, None) for old, new in zip(golds, found, strict=True) if not new]
    return Aligned(question._replace(answers=(*filter(None, found), *unplaced)), repaired)


def find(gold: Gold, context: str) -> Gold | None:
    """The occurrence nearest to the given offset, without white space around it."""
    text = gold.text.strip()
    if not text:
        return None
    given = min(max(gold.start or 0, 0) + gold.text.index(text), len(context))
    starts = [start for start in (context.rfind(text, 0, given + len(text)), context.find(text, given)) if start >= 0]
    return Gold(text, min(starts, key=lambda start: abs(start - given))) if starts else None


def _in_place(gold: Gold, context: str) -> bool:
    return gold.start is not None and gold.start >= 0 and context.startswith(gold.text, gold.start)


def _unusable(question: Question, context: str) -> str | None:
    if question.answers is None:
        return "not labelled"
    if len(question.text) > MAX_QUESTION_CHARS:
        return "question too long"
    try:
        question.text.encode(), context.encode()
    except UnicodeEncodeError:
        return "not valid Unicode"
    return None
