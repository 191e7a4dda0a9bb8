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

Pair = tuple[str, str]  # a question and its context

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
        if not isinstance(documents, Documents):
            documents = Documents.read(documents)
        passages, chances = documents.shortlist(question)
        pairs = [(question, passage.text) for passage in passages]
        answers = list(self.ask_many(pairs))
        if all(answer.status != OK for answer in answers):
            raise UserError(f"The {answers[0].status}.")

        silent = np.maximum([answer.no_answer_probability for answer in answers], SUREST)
        no_answer = float(1 / (1 + np.sum(chances * (1 - silent) / silent)))
        scales = (chances / silent * no_answer).tolist()  # from a passage's own confidences to the whole's

        def ranked(spans: Iterable[tuple[int, Answer | Candidate]]) -> list[tuple[int, Candidate]]:
            scaled = [(n, Candidate(s.answer, s.start, s.end, s.confidence * scales[n])) for n, s in spans]
            return sorted(scaled, key=lambda entry: -entry[1].confidence)

        rows = self._candidate_rows(pairs) if top_k else []
        spans = ranked((n, span) for n, row in enumerate(rows) for span in _spans(row))[:top_k]
        result = DocumentAnswer(
            "", -1, -1, no_answer, no_answer, OK, candidates=[passages[n].locate(s) for n, s in spans]
        )
        for n, best in ranked((n, answer) for n, answer in enumerate(answers) if answer.start >= 0)[:1]:
            if no_answer <= max(0.5, silent[n] + SUREST):  # one passage alone keeps the model's own decision
                return dataclasses.replace(result, **vars(passages[n].locate(best)))
        return result


def chunks(pairs: Iterable[Pair], rows: int) -> Iterator[list[Pair]]:
    """Groups pairs: enough at a time to batch by length, and few enough to bound memory."""
    chunk: list[Pair] = []
    chars = 0
    for question, context in pairs:
        chunk.append((question, context))
        chars += len(context)
        if len(chunk) == rows or chars >= CHUNK_CHARS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk


def _spans(row: dict[str, Any]) -> list[Candidate]:
    columns = (row[field.name] for field in dataclasses.fields(Candidate))
    return [span for span in map(Candidate, *columns) if span.start >= 0]


def _check_top_k(top_k: int, least: int) -> None:
    if not least <= top_k <= CANDIDATES:
        raise UserError(f"top_k must be between {least} and {CANDIDATES}.")
