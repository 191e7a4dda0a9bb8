"""Prediction files: JSON Lines with every output, or the official `{id: answer}` JSON."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable

from keras_qa import storage
from keras_qa.answer import Answer
from keras_qa.data.files import open_binary, parse_json, read_json
from keras_qa.errors import UserError
from keras_qa.storage import Path

LINES, OFFICIAL = ".jsonl", ".json"


def write_predictions(path: Path, predictions: Iterable[tuple[str, Answer]]) -> None:
    with storage.replacing(path) as partial, partial.open("w") as file:
        if path.suffix == OFFICIAL:
            json.dump({name: answer.answer for name, answer in predictions}, file, indent=0)
        else:
            file.writelines(json.dumps({"id": name, **dataclasses.asdict(row)}) + "\n" for name, row in predictions)


def read_predictions(path: Path) -> dict[str, str]:
    if LINES not in path.suffixes:
        answers = read_json(path)
        if not isinstance(answers, dict) or not all(isinstance(answer, str) for answer in answers.values()):
            raise UserError(f'{path} should map each id to its answer\'s text, or to "" for no answer.')
        return answers
    rows = []
    with open_binary(path) as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                row = parse_json(line.rstrip(), path, number)
                if not isinstance(row, dict) or "id" not in row or not isinstance(row.get("answer"), str):
                    raise UserError(f'{path}, line {number}: expected an object with an "id" and an "answer" text.')
                rows.append((str(row["id"]), row["answer"]))
    require_distinct((name for name, _ in rows), str(path))
    return dict(rows)


def require_replaceable(path: Path) -> None:
    """Earlier predictions may be replaced. Anything else, such as the questions themselves, may not."""
    if path.exists() and path.stat().length:
        try:
            read_predictions(path)
        except UserError:
            raise UserError(f"{path} exists and is not a file of predictions. Choose another --out.") from None


def require_distinct(ids: Iterable[str], source: str) -> None:
    for name, count in Counter(ids).items():
        if count > 1:
            raise UserError(f"{source} has the id {name!r} {count} times. Predictions are matched by id.")
