"""Finds where gold answers really stand in their context, and which questions cannot be used."""

import bisect
import re
import unicodedata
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

    @property
    def lost_its_answer(self) -> bool:
        return bool(self.question.answers) and self.skipped in (NOT_IN_CONTEXT, "empty context")


def align(question: Question, context: str) -> Aligned:
    """Corrects a question's offsets. Its first answer is then a slice of the context, unless it is skipped."""
    if reason := _unusable(question, context):
        return Aligned(question, skipped=reason)
    placed, unplaced, repaired, chosen = [], [], False, False
    for gold in question.answers or ():
        if gold.start is None:
            found = _whole_words(gold.text, context)
            chosen |= len(found) > 1
            best = _nearest_to_question(found, question.text, context) if found else None
        elif text := _as_written(gold.text, context):
            repaired |= gold.start < 0 or not context.startswith(gold.text, gold.start)
            best = Gold(text, _nearest_to_offset(max(gold.start, 0) + max(gold.text.find(text), 0), text, context))
        else:
            best = None
        if best:
            placed.append(best)
        else:  # no label, but it still counts when scoring
            unplaced.append(Gold(gold.text, None))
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


def _loosely(answer: str) -> re.Pattern[str]:
    """Copying and typing change white space, letter case, the shape of quotes and the encoding of accents."""
    forms = {unicodedata.normalize(form, answer) for form in ("NFC", "NFD")} | {answer}
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in sorted(forms))
    for quotes in ("['‘’]", '["“”]'):
        pattern = re.sub(quotes, quotes, pattern)
    return re.compile(pattern, re.IGNORECASE)


def _as_written(answer: str, context: str) -> str:
    """The answer as the context spells it. Empty if it is not there."""
    if answer.strip() in context:
        return answer.strip()
    match = _loosely(answer).search(context)
    return match[0] if match else ""


def _nearest_to_offset(offset: int, text: str, context: str) -> int:
    given = min(offset, len(context))
    starts = [start for start in (context.rfind(text, 0, given + len(text)), context.find(text, given)) if start >= 0]
    return min(starts, key=lambda start: abs(start - given))


def _whole_words(answer: str, context: str) -> list[re.Match[str]]:
    """The matches that cut no word or number: 12 is not meant by 2012, nor "no" by "knows". Exact ones, if any."""

    def cuts(at: int) -> bool:
        pair = context[max(at - 1, 0) : at + 1]
        return len(pair) == 2 and (pair.isdigit() or all(char.lower() != char.upper() for char in pair))

    def whole(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [match for match in pattern.finditer(context) if match[0] and not any(map(cuts, match.span()))]

    return whole(re.compile(re.escape(answer.strip()))) or whole(_loosely(answer))


def _nearest_to_question(found: list[re.Match[str]], question: str, context: str) -> Gold:
    """A word counts for less the further away it is, and the more often the context has it."""
    if len(found) == 1:
        return Gold(found[0][0], found[0].start())
    places: dict[str, list[int]] = {word: [] for word in re.findall(r"\w+", question.lower())}
    for match in re.finditer(r"\w+", context):
        places.get(match[0].lower(), []).append(match.start())

    def closeness(candidate: re.Match[str]) -> float:
        total, (start, end) = 0.0, candidate.span()
        for word in filter(None, places.values()):
            at = bisect.bisect(word, start)
            gap = min(max(start - place, place - end, 0) for place in word[max(at - 1, 0) : at + 1])
            total += 1 / (len(word) * (1 + gap / NEARBY_CHARS))
        return total

    best = max(found, key=closeness)
    return Gold(best[0], best.start())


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
