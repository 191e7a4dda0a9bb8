"""Finds where gold answers really stand in their context, and which questions cannot be used."""

import bisect
import re
from typing import NamedTuple

from keras_qa.answer import MAX_QUESTION_CHARS
from keras_qa.data.examples import Gold, Question
from keras_qa.errors import UserError

NOT_IN_CONTEXT = "answer not in its context"
NEARBY_CHARS = 30  # a question's word counts half at this distance from an answer
TOLERATED_SHARE, TOLERATED_COUNT = 1 / 3, 4  # with more answers than both missing, the file must be wrong


class Aligned(NamedTuple):
    question: Question
    repaired: bool = False  # an offset was wrong
    chosen: bool = False  # an answer with no offset occurs several times
    skipped: str | None = None  # why the question cannot be used


def align(question: Question, context: str) -> Aligned:
    """Corrects a question's offsets. Its first answer is then a slice of the context, unless it is skipped."""
    if reason := _unusable(question, context):
        return Aligned(question, skipped=reason)
    placed, unplaced, repaired, chosen = [], [], False, False
    for gold in question.answers or ():
        if not (text := _as_written(gold.text, context)):  # no label, but it still counts when scoring
            unplaced.append(Gold(gold.text, None))
        elif gold.start is None:
            starts = _occurrences(text, context)
            chosen |= len(starts) > 1
            placed.append(Gold(text, _nearest_to_question(starts, len(text), question.text, context)))
        else:
            repaired |= gold.start < 0 or not context.startswith(gold.text, gold.start)
            placed.append(
                Gold(text, _nearest_to_offset(max(gold.start, 0) + max(gold.text.find(text), 0), text, context))
            )
    if unplaced and not placed:
        return Aligned(question, skipped=NOT_IN_CONTEXT)
    return Aligned(question._replace(answers=(*placed, *unplaced)), repaired, chosen)


def check_missing_answers(source: str, missing: list[str], answered: int) -> None:
    """Takes the ids of the answers that are not in their context, and the number of questions with an answer."""
    if len(missing) > max(TOLERATED_SHARE * answered, TOLERATED_COUNT):
        raise UserError(
            f"{source}: {len(missing):,} of {answered:,} answers are not in their context (questions "
            f"{', '.join(missing[:3])}, ...). An answer must be copied from its context, letter for letter. "
            "Check that the columns are the right ones and that every row has its context."
        )


def _as_written(answer: str, context: str) -> str:
    """The answer with the context's own white space, which copying often changes. Empty if it is not there."""
    if answer.strip() in context:
        return answer.strip()
    match = re.search(r"\s+".join(map(re.escape, answer.split())), context)
    return match[0] if match else ""


def _nearest_to_offset(offset: int, text: str, context: str) -> int:
    given = min(offset, len(context))
    starts = [start for start in (context.rfind(text, 0, given + len(text)), context.find(text, given)) if start >= 0]
    return min(starts, key=lambda start: abs(start - given))


def _occurrences(text: str, context: str) -> list[int]:
    """Those that stand as whole words, if any do: 12 is not meant by 2012."""
    starts = [match.start() for match in re.finditer(re.escape(text), context)]
    whole = [s for s in starts if not any(context[at : at + 1].isalnum() for at in (s - 1, s + len(text)))]
    return whole or starts


def _nearest_to_question(starts: list[int], length: int, question: str, context: str) -> int:
    """A word counts for less the further away it is, and the more often the context has it."""
    if len(starts) == 1:
        return starts[0]
    places: dict[str, list[int]] = {word: [] for word in re.findall(r"\w+", question.lower())}
    for match in re.finditer(r"\w+", context):
        places.get(match[0].lower(), []).append(match.start())

    def closeness(start: int) -> float:
        total = 0.0
        for found in filter(None, places.values()):
            at = bisect.bisect(found, start)
            gap = min(max(start - place, place - start - length, 0) for place in found[max(at - 1, 0) : at + 1])
            total += 1 / (len(found) * (1 + gap / NEARBY_CHARS))
        return total

    return max(starts, key=closeness)


def _unusable(question: Question, context: str) -> str | None:
    if question.answers is None:
        return "not labelled"
    if len(question.text) > MAX_QUESTION_CHARS:
        return "question too long"
    for name, text in (("context", context), ("question", question.text)):
        if not text or text.isspace():
            return f"empty {name}"
    try:
        question.text.encode(), context.encode()
    except UnicodeEncodeError:
        return "not valid Unicode"
    return None
