"""Batches for the word models, built ahead of the clock."""

import re
from collections import defaultdict
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.peers.squad import Question, buckets

WORD = re.compile(r"\d+(?:[.,]\d+)+|['’]s\b|\w+|[^\w\s]")
VOCABULARY, WORD_BYTES, WINDOW = 130_000, 16, 400


class Text(NamedTuple):
    words: torch.Tensor  # [batch, length], 0 on padding
    chars: torch.Tensor  # [batch, length, 16]
    features: torch.Tensor  # [batch, length, 5]


class Batch(NamedTuple):
    context: Text
    question: Text
    start: torch.Tensor  # [batch]: slot 0 is "no answer"
    end: torch.Tensor


def batches(questions: list[Question], size: int) -> list[Batch]:
    ids: dict[str, int] = defaultdict(lambda: len(ids) + 1)

    def text(words: list[str], other: list[str]) -> Text:
        forms = [(form, set(map(form, other))) for form in (str, str.lower, lambda word: word.lower()[:5])]
        flags = [[*(form(w) in seen for form, seen in forms), w[0].isupper(), w[0].isdigit()] for w in words]
        chars = [list(word.encode()[:WORD_BYTES].ljust(WORD_BYTES, b"\0")) for word in words]
        return Text(torch.tensor([ids[word] for word in words]), torch.tensor(chars), torch.tensor(flags).float())

    def row(question: Question) -> tuple[Text, Text, int, int]:
        found = list(WORD.finditer(question.context))[:WINDOW]
        context, asked = ["<none>", *(match[0] for match in found)], WORD.findall(question.text)
        start, end = question.span or (0, 0)
        slots = [n for n, match in enumerate(found, 1) if match.start() < end and start < match.end()] or [0]
        return text(context, asked), text(asked, context), slots[0], slots[-1]

    def collate(chosen: list[int]) -> Batch:
        *sides, start, end = zip(*(rows[n] for n in chosen), strict=True)
        texts = [Text(*(pad_sequence(column, batch_first=True) for column in zip(*s, strict=True))) for s in sides]
        return Batch(*texts, torch.tensor(start), torch.tensor(end))

    rows = list(map(row, questions))
    return list(map(collate, buckets([len(context.words) for context, *_ in rows], size)))
