"""Prediction files: JSON Lines with every output, or the official `{id: answer}` JSON."""

import contextlib
import dataclasses
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from keras_qa import storage
from keras_qa.answer import OK, Answer
from keras_qa.data.files import open_binary, parse_json, read_json
from keras_qa.errors import UserError
from keras_qa.storage import Path

LINES, OFFICIAL = ".jsonl", ".json"
ROW_KEYS = {"id", *(field.name for field in dataclasses.fields(Answer))}


def write_predictions(path: Path, predictions: Iterable[tuple[str, Answer]]) -> None:
    with storage.replacing(path) as partial, partial.open("w") as file:
        if path.suffix == OFFICIAL:
            json.dump({name: answer.answer for name, answer in predictions}, file, indent=0)
        else:
            file.writelines(json.dumps({"id": name, **dataclasses.asdict(row)}) + "\n" for name, row in predictions)


def read_predictions(path: Path) -> dict[str, str]:
    """Each id's answer. A refused row is no prediction, and least of all a right abstention."""
    if LINES not in path.suffixes:
        answers = read_json(path)
        if not isinstance(answers, dict) or not all(isinstance(answer, str) for answer in answers.values()):
            raise UserError(f'{path} should map each id to its answer\'s text, or to "" for no answer.')
        return answers
    rows = list(_rows(path))
    require_distinct((str(row["id"]) for row in rows), str(path))
    return {str(row["id"]): row["answer"] for row in rows if row.get("status", OK) == OK}


def require_replaceable(path: Path, ids: Iterable[str]) -> None:
    """Earlier predictions may be replaced. Anything else, such as questions or settings, may not."""
    if not path.exists() or not path.stat().length:
        return
    with contextlib.suppress(UserError):
        if path.suffix == LINES and all(row.keys() == ROW_KEYS for row in _rows(path)):
            return
        if path.suffix == OFFICIAL and not read_predictions(path).keys().isdisjoint(ids):
            return
    raise UserError(f"{path} exists and is not a file of predictions for these questions. Choose another --out.")


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with open_binary(path) as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                row = parse_json(line.rstrip(), path, number)
                if not isinstance(row, dict) or "id" not in row or not isinstance(row.get("answer"), str):
                    raise UserError(f'{path}, line {number}: expected an object with an "id" and an "answer" text.')
                yield row


def require_distinct(ids: Iterable[str], source: str) -> None:
    for name, count in Counter(ids).items():
        if count > 1:
            raise UserError(f"{source} has the id {name!r} {count} times. Predictions are matched by id.")
