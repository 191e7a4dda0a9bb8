"""What a local model and a server's client both offer."""

import abc
import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from keras_qa.answer import CANDIDATES, OK, Answer, Candidate, DocumentAnswer
from keras_qa.documents.collection import Documents
from keras_qa.errors import UserError

type Pair = tuple[str, str]  # a question and its context

CHUNK_CHARS = 1_000_000
SUREST = 1e-6  # no passage counts as surer than this that it has the answer


class Answerer(abc.ABC):
    @abc.abstractmethod
    def ask_many(self, pairs: Iterable[Pair]) -> Iterator[Answer]:
        """Answers (question, context) pairs in order, many at a time and in constant memory."""

    @abc.abstractmethod
    def _candidate_rows(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        """The rows of the `candidates` signature."""

    def ask(self, question: str, context: str) -> Answer:
        return next(self.ask_many([(question, context)]))

    def candidates(self, question: str, context: str, top_k: int = 5) -> list[Candidate]:
        """The best distinct spans, best first, even where `ask` would abstain."""
        _check_top_k(top_k, least=1)
        _check_texts(question=question, context=context)
        (row,) = self._candidate_rows([(question, context)])
        if row["status"] != OK:
            raise UserError(f"The {row['status']}.")
        return _spans(row)[:top_k]

    def ask_documents(
        self, question: str, documents: Documents | str | os.PathLike[str], top_k: int = 0
    ) -> DocumentAnswer:
        """Answers from a file, a folder or `Documents`. With `top_k`, also lists that many distinct spans.

        Each passage's odds of holding an answer are weighted by its chance of being the relevant one. Those chances
        sum to one, so spans from all files are on one scale, and more text does not make an answer likelier.
        """
        _check_top_k(top_k, least=0)
        _check_texts(question=question)
        if not isinstance(documents, Documents):
            documents = Documents.read(documents)
        passages, chances = documents.shortlist(question)
        pairs = [(question, passage.text) for passage in passages]
        answers = list(self.ask_many(pairs))
        if all(answer.status != OK for answer in answers):
            raise UserError(f"The {answers[0].status}.")

        silent = np.maximum([answer.no_answer_probability for answer in answers], SUREST)
        odds = chances * (1 - silent) / silent
        no_answer = float(1 / (1 + odds.sum()))
        scales = (chances / silent * no_answer).tolist()  # from a passage's own confidences to the whole's

        rows = self._candidate_rows(pairs) if top_k else []
        listed = _ranked([_spans(row) for row in rows], scales)[:top_k]
        candidates = [passages[n].locate(span) for n, span in listed]
        abstention = DocumentAnswer("", -1, -1, no_answer, no_answer, OK, candidates=candidates)
        likeliest = odds.argmax()
        if answers[likeliest].start < 0 or no_answer > max(0.5, silent[likeliest] + SUREST):
            return abstention  # so one passage alone keeps the model's own decision
        n, best = _ranked([[answer] if answer.start >= 0 else [] for answer in answers], scales)[0]
        return dataclasses.replace(abstention, **vars(passages[n].locate(best)))


def chunks(pairs: Iterable[Pair], rows: int) -> Iterator[list[Pair]]:
    """Groups pairs: enough at a time to batch by length, and few enough to bound memory."""
    chunk: list[Pair] = []
    chars = 0
    for row, (question, context) in enumerate(pairs):
        _check_texts(f" at index {row}", question=question, context=context)
        chunk.append((question, context))
        chars += len(context)
        if len(chunk) == rows or chars >= CHUNK_CHARS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk


def _ranked(spans: Sequence[Sequence[Answer | Candidate]], scales: list[float]) -> list[tuple[int, Candidate]]:
    """Each passage's spans on one scale, best first. Equal texts add up, at the passage that is surest of them."""
    by_text: dict[str, list[tuple[float, int, Answer | Candidate]]] = {}
    for n, own in enumerate(spans):
        for span in own:
            by_text.setdefault(" ".join(span.answer.lower().split()), []).append((span.confidence * scales[n], n, span))
    merged = []
    for equals in by_text.values():
        _, n, span = max(equals, key=lambda entry: entry[0])
        merged.append((n, Candidate(span.answer, span.start, span.end, sum(entry[0] for entry in equals))))
    return sorted(merged, key=lambda entry: -entry[1].confidence)


def _spans(row: dict[str, Any]) -> list[Candidate]:
    columns = (row[field.name] for field in dataclasses.fields(Candidate))
    return [span for span in map(Candidate, *columns, strict=True) if span.start >= 0]


def _check_texts(place: str = "", **texts: object) -> None:
    for name, text in texts.items():
        if not isinstance(text, str):
            raise UserError(f"The {name}{place} must be text, and is of type {type(text).__name__}.")


def _check_top_k(top_k: int, least: int) -> None:
    if not least <= top_k <= CANDIDATES:
        raise UserError(f"top_k must be between {least} and {CANDIDATES}.")
