"""Prediction files: JSON Lines or CSV with every output, or the official `{id: answer}` JSON."""

import contextlib
import csv
import dataclasses
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from keras_qa import storage
from keras_qa.answer import OK, Answer
from keras_qa.config.base import Share
from keras_qa.data.files import kind_of, open_binary, read_json, read_json_lines
from keras_qa.errors import UserError
from keras_qa.storage import Path

LINES, TABLE, OFFICIAL = ".jsonl", ".csv", ".json"
COLUMNS = ["id", *(field.name for field in dataclasses.fields(Answer))]

_FORMULA = re.compile(r"'*\s*[=+@\t\r-]")


class Prediction(BaseModel):
    answer: str
    start: int | None = None
    confidence: Share | None = None


def write_predictions(path: Path, predictions: Iterable[tuple[str, Answer]]) -> None:
    with (
        storage.replacing(path) as partial,
        io.TextIOWrapper(partial.open("wb"), "utf-8", "backslashreplace", "") as file,
    ):
        if path.suffix == OFFICIAL:
            json.dump({name: answer.answer for name, answer in predictions}, file, indent=0)
        elif path.suffix == TABLE:
            file.write("\ufeff")  # or Excel takes it for another encoding
            table = csv.writer(file)
            table.writerow(COLUMNS)
            table.writerows(map(_as_text, (name, *dataclasses.astuple(row))) for name, row in predictions)
        else:
            file.writelines(json.dumps({"id": name, **dataclasses.asdict(row)}) + "\n" for name, row in predictions)


def read_predictions(path: Path) -> dict[str, Prediction]:
    """By id. A refused row is no prediction, and least of all a right abstention."""
    if kind_of(path) not in (LINES, TABLE):
        answers = read_json(path)
        if not isinstance(answers, dict) or not all(isinstance(answer, str) for answer in answers.values()):
            raise UserError(f'{path} should map each id to its answer\'s text, or to "" for no answer.')
        return {name: Prediction(answer=answer) for name, answer in answers.items()}
    rows = list(_rows(path))
    require_distinct((str(row["id"]) for row in rows), str(path))
    return {str(row["id"]): _prediction(row) for row in rows if row.get("status", OK) == OK}


def _prediction(row: dict[str, Any]) -> Prediction:
    try:
        return Prediction.model_validate(row)
    except ValidationError:  # another tool's columns of these names; the scores need only the answer
        return Prediction(answer=row["answer"])


def require_replaceable(path: Path, ids: Iterable[str]) -> None:
    """Earlier predictions may be replaced. Anything else, such as questions or settings, may not."""
    if not path.exists() or not path.stat().length:
        return
    with contextlib.suppress(UserError):
        if path.suffix != OFFICIAL and {tuple(row) for row in _rows(path)} == {tuple(COLUMNS)}:
            return
        if path.suffix == OFFICIAL and not read_predictions(path).keys().isdisjoint(ids):
            return
    raise UserError(f"{path} exists and is not a file of predictions for these questions. Choose another --out.")


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    for number, row in _table_rows(path) if kind_of(path) == TABLE else read_json_lines(path):
        if not isinstance(row, dict) or "id" not in row or not isinstance(row.get("answer"), str):
            raise UserError(f'{path}, line {number}: expected an "id" and an "answer" text.')
        yield row


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe in front stops that, and can be undone."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _table_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_binary(path) as file:
        lines = io.TextIOWrapper(file, "utf-8-sig", newline="")
        try:  # a spreadsheet may have saved it again
            header = lines.readline().lower()
            table = csv.DictReader(itertools.chain([header], lines), delimiter=max(",;", key=header.count))
            for row in table:
                if any(row.values()):
                    yield table.line_num, {k: v[1:] if _as_text(str(v)[1:]) == v else v for k, v in row.items()}
        except (UnicodeDecodeError, csv.Error) as error:
            raise UserError(f"{path} is not CSV in UTF-8: {error}") from error


def require_distinct(ids: Iterable[str], source: str) -> None:
    for name, count in Counter(ids).items():
        if count > 1:
            raise UserError(f"{source} has the id {name!r} {count} times. Predictions are matched by id.")
