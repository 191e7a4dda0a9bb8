"""Label Studio's JSON export of a question-answering project."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from keras_qa.data.formats.rows import Row, named_row
from keras_qa.errors import UserError, first_problem
from keras_qa.storage import Path


class _Value(BaseModel):
    start: int | None = None
    end: int | None = None
    text: str | list[str] | None = None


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
    """A task that is only cancelled or untouched has no label. One submitted with no span has no answer."""
    for number, fields in enumerate(tasks, start=1):
        try:
            task = _Task.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{path}, task {number} of the file: {first_problem(error)}") from error
        place, data = named_row(f"{path}, task {task.id or number}", task.data.items())
        cells = {"id": task.id, "title": data.get("title")} | {
            k: data[k] for k in data.keys() & {"question", "context"}
        }
        if "text" in task.data:
            cells.setdefault("context", task.data["text"])
        if submitted := [annotation for annotation in task.annotations if not annotation.was_cancelled]:
            spans = [result.value for annotation in submitted for result in annotation.result]
            cells["answer"] = [_answer(span, str(cells.get("context"))) for span in spans if span.start is not None]
        yield Row(place, cells)


def _answer(span: _Value, context: str) -> dict[str, Any]:
    """Label Studio may leave a span's text out, and writes a line break in it as a backslash and an n."""
    sliced = context[span.start : span.end]
    return {"text": sliced if span.text in (None, sliced.replace("\n", "\\n")) else span.text, "start": span.start}
