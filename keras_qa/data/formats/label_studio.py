"""Label Studio's JSON export of a question-answering project."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from keras_qa.data.formats.rows import Row, named_row
from keras_qa.errors import UserError, first_problem
from keras_qa.storage import Path

_NO_ANSWER = re.compile(r"no.?answer|not.?answerable|unanswerable|impossible", re.IGNORECASE)  # as a choice


class _Value(BaseModel):
    start: int | None = None
    end: int | None = None
    text: str | list[str] | None = None
    choices: list[Any] = []


class _Result(BaseModel):
    value: _Value = _Value()


class _Annotation(BaseModel):
    was_cancelled: bool = False
    result: list[_Result] = []


class _Task(BaseModel):
    id: int | str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def read_tasks(tasks: list[Any], path: Path) -> Iterator[Row]:
    """A task that is only cancelled or untouched has no label. One submitted empty has no answer."""
    for number, fields in enumerate(tasks, start=1):
        try:
            task = _Task.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{path}, task {number} of the file: {first_problem(error)}") from error
        place, data = named_row(f"{path}, task {task.id or number}", task.data.items())
        cells = {"id": task.id, "title": data.get("title")} | {
            k: data[k] for k in data.keys() & {"question", "context"}
        }
        for key in task.data:
            if key.lower() == "text":
                cells.setdefault("context", task.data[key])
        submitted = [annotation.result for annotation in task.annotations if not annotation.was_cancelled]
        context = str(cells.get("context"))
        answers = [answer for results in submitted for result in results for answer in _answers(result.value, context)]
        if answers or [] in submitted:
            cells["answer"] = answers
        elif choices := {str(choice) for results in submitted for result in results for choice in result.value.choices}:
            cells["answerable"] = False if all(map(_NO_ANSWER.fullmatch, choices)) else None
        yield Row(place, cells)


def _answers(value: _Value, context: str) -> list[dict[str, Any]]:
    """Label Studio may leave a span's text out, write a line break in it as `\\n`, and count in UTF-16 units."""
    texts = [value.text] if isinstance(value.text, str) else value.text or []
    if value.start is None:  # typed into a text area
        return [{"text": text} for text in texts]
    if not texts:
        return [{"text": context[value.start : value.end], "start": value.start}]
    text = texts[0] if texts[0] in context else texts[0].replace("\\n", "\n")
    if not context.startswith(text, value.start):
        before = context.encode("utf-16-le", "surrogatepass")[: 2 * value.start].decode("utf-16-le", "replace")
        if context.startswith(text, len(before)):
            return [{"text": text, "start": len(before)}]
    return [{"text": text, "start": value.start}]
