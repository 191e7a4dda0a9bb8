"""Questions from a SQuAD file, and batches of similar length."""

import gzip
import json
import random
from collections.abc import Sequence
from typing import NamedTuple


class Question(NamedTuple):
    id: str
    text: str
    context: str
    span: tuple[int, int] | None  # in characters


def read(path: str) -> list[Question]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        paragraphs = [paragraph for article in json.load(file)["data"] for paragraph in article["paragraphs"]]

    def span(answers: list[dict]) -> tuple[int, int] | None:
        return (start := answers[0]["answer_start"], start + len(answers[0]["text"])) if answers else None

    return [Question(q["id"], q["question"], p["context"], span(q["answers"])) for p in paragraphs for q in p["qas"]]


def buckets(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Row numbers, sorted by length and cut into batches, which come in random order."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    batches = [order[first : first + size] for first in range(0, len(order), size)]
    random.Random(0).shuffle(batches)
    return batches
