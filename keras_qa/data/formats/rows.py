"""Files with one question a row, whatever holds the rows: a table, JSON Lines or Parquet."""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from keras_qa.answer import BlankAnswers
from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.errors import UserError

GROUP_ROWS = 256  # a paragraph holds at most this many, so that any file streams
LONGEST_HEADING = 100

SPELLINGS = {
    "id": ("id", "qid", "question_id"),
    "title": ("title",),
    "question": ("question",),
    "context": ("context",),
    "answer": ("answer", "answers", "answer_text", "answers.text"),
    "answer_start": ("answer_start", "answers.answer_start"),
    "is_impossible": ("is_impossible", "impossible", "unanswerable"),
    "answerable": ("answerable", "is_answerable", "has_answer"),
}
_COLUMNS = {spelling.replace("_", ""): name for name, spellings in SPELLINGS.items() for spelling in spellings}
_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)
_PRINTED = re.compile(r"\[?\{'(text|answer_start)': ")


class Row(NamedTuple):
    place: str  # the file and the row, for messages
    cells: Mapping[str, Any]  # by the names in `SPELLINGS`


class BadRow(ValueError):
    pass


def column_name(heading: object) -> str | None:
    """Our name for a column, in any letter case and spacing."""
    text = str(heading)
    return _column_name(text) if len(text) <= LONGEST_HEADING else None


@functools.lru_cache(maxsize=256)
def _column_name(heading: str) -> str | None:
    return _COLUMNS.get(re.sub(r"[\s_\ufeff-]+", "", heading.lower()))


def named_row(place: str, cells: Iterable[tuple[object, Any]]) -> Row:
    named: dict[str, Any] = {}
    for heading, value in cells:
        if (name := column_name(heading)) in named:
            raise UserError(f"{place}: two columns stand for {name}. Rename or remove one of them.")
        if name:
            named[name] = value
    return Row(place, named)


def record_row(place: str, record: Any) -> Row:
    if not isinstance(record, dict):
        raise UserError(f'{place}: expected an object with a "question" and a "context".')
    return named_row(place, record.items())


def paragraphs_of(rows: Iterable[Row], blank_answers: BlankAnswers | None) -> Iterator[Paragraph]:
    """Neighbouring rows with one context share a paragraph. A row without an id gets its number among the questions."""
    singles = (_paragraph(row, str(number), blank_answers) for number, row in enumerate(rows, start=1))
    for (title, context), group in itertools.groupby(singles, key=lambda single: (single.title, single.context)):
        for questions in itertools.batched((single.questions[0] for single in group), GROUP_ROWS, strict=False):
            yield Paragraph(title, context, questions)


def _paragraph(row: Row, number: str, blank_answers: BlankAnswers | None) -> Paragraph:
    try:
        if absent := sorted({"question", "context"} - row.cells.keys()):
            raise BadRow(f"it has no {absent[0]}.")
        name, title, text, context = (_text(row.cells.get(key), key) for key in ("id", "title", "question", "context"))
        question = Question(name.strip() or number, text, _answers(row.cells, context, blank_answers))
    except BadRow as error:
        raise UserError(f"{row.place}: {error}") from error
    return Paragraph(title, context, (question,))


def _answers(cells: Mapping[str, Any], context: str, blank_answers: BlankAnswers | None) -> tuple[Gold, ...] | None:
    given = cells.get("answer")
    golds = tuple(_as_in(context, gold) for gold in _golds(given, cells.get("answer_start")) if gold.text.strip())
    impossible = _flag(cells, "is_impossible")
    if (answerable := _flag(cells, "answerable")) is not None:
        if impossible == answerable:
            raise BadRow("its is_impossible and answerable disagree. Remove one of them.")
        impossible = not answerable
    if golds and impossible:
        raise BadRow("it has an answer, yet is marked as having none. Remove one of them.")
    if golds or impossible:
        return golds
    if impossible is False or "answer" not in cells:
        return None
    if isinstance(given, dict | list) or blank_answers == "unanswerable":  # an empty list is no blank
        return ()
    if blank_answers or cells.keys() & {"is_impossible", "answerable"}:
        return None
    raise BadRow(
        "its answer is blank, which may mean that the context has none or that nobody has labelled it yet. "
        "Give --blank-answers unanswerable or --blank-answers unlabelled, or add an is_impossible column."
    )


def _golds(answer: Any, start: Any) -> list[Gold]:
    """From a text, Hugging Face's {text: [...], answer_start: [...]}, or a list of either kind."""
    if isinstance(answer, dict):
        if "text" not in answer:
            raise BadRow('its answers have no "text".')
        return _golds(answer["text"], answer.get("answer_start", answer.get("start")))
    if isinstance(answer, str) and _PRINTED.match(answer):
        raise BadRow("its answer is a printed Python object. Save the data set as JSON Lines or Parquet.")
    if not isinstance(answer, list):
        return [Gold(_text(answer, "answer"), _offset(start))]
    starts = (start or [None] * len(answer)) if isinstance(start, list) else [start] * len(answer)
    if len(starts) != len(answer):
        raise BadRow(f"it has {len(answer)} answers and {len(starts)} offsets.")
    return [gold for pair in zip(answer, starts, strict=True) for gold in _golds(*pair)]


def _as_in(context: str, gold: Gold) -> Gold:
    """A column of numbers with gaps is saved as decimals: 1990 as 1990.0."""
    whole = re.fullmatch(r"(\d+)\.0", gold.text)
    return gold._replace(text=whole[1]) if whole and gold.text not in context else gold


def _text(value: Any, name: str) -> str:
    match value:
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float():
            return f"{value:.15g}"
        case str() | int():
            return str(value)
        case dict() if name == "question":
            raise BadRow('it holds whole columns. In pandas, save with to_json(orient="records").')
    raise BadRow(f"its {name} is stored as a {type(value).__name__}, not as text. Store it as it is written.")


def _offset(value: Any) -> int | None:
    if not (text := _text(value, "answer_start").strip()):
        return None
    if not (match := re.fullmatch(r"(-?\d{1,12})(\.0)?", text)):
        raise BadRow(f"its answer_start is {text[:40]!r}, not a whole number.")
    return int(match[1]) if int(match[1]) >= 0 else None


def _flag(cells: Mapping[str, Any], name: str) -> bool | None:
    if (text := _text(cells.get(name), name).strip().lower()) and text not in _FLAGS:
        raise BadRow(f"its {name} is {text[:40]!r}. Write true or false.")
    return _FLAGS.get(text)
