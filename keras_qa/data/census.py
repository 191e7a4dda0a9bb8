"""What training would see in some files, without tokenizing them."""

import collections
from collections.abc import Iterable
from typing import Any

import numpy as np

from keras_qa.data.alignment import align, check_missing_answers
from keras_qa.data.examples import Paragraph, Question

IDS_KEPT = 1_000


class Census:
    """Counts one file. It keeps hashes, and no text."""

    def __init__(self, source: str, paragraphs: Iterable[Paragraph]) -> None:
        self.source = source
        self.counts: collections.Counter[str] = collections.Counter()
        self.skipped: dict[str, list[str]] = collections.defaultdict(list)
        self.words: dict[str, list[int]] = {"context": [], "question": [], "answer": []}
        self.contexts: set[int] = set()
        self.questions: dict[int, frozenset[int]] = {}  # each distinct question of a context, and its answers
        self.lost_answers: list[str] = []
        self._ids: set[int] = set()
        for paragraph in paragraphs:
            self._add(paragraph)
        check_missing_answers(source, self.lost_answers, self.counts["answered"])

    def figures(self) -> dict[str, Any]:
        names = "questions", "usable", "unanswerable", "repaired", "chosen", "duplicates", "conflicts", "repeated_ids"
        return {
            "file": self.source,
            **{name: self.counts[name] for name in names},
            "unanswerable_share": self.counts["unanswerable"] / max(self.counts["usable"], 1),
            "contexts": len(self.contexts),
            "skipped": {reason: {"count": len(ids), "ids": ids[:IDS_KEPT]} for reason, ids in self.skipped.items()},
            "words": {
                name: dict(zip(("median", "p95", "max"), map(int, np.percentile(values, [50, 95, 100])), strict=True))
                for name, values in self.words.items()
                if values
            },
        }

    def overlap(self, other: Census) -> dict[str, Any]:
        return {
            "files": [self.source, other.source],
            "contexts": len(self.contexts & other.contexts),
            "questions": len(self.questions.keys() & other.questions.keys()),
        }

    def _add(self, paragraph: Paragraph) -> None:
        context, usable = _key(paragraph.context), self.counts["usable"]
        for given in paragraph.questions:
            aligned = align(given, paragraph.context)
            self.counts.update(questions=1, answered=bool(given.answers), repeated_ids=hash(given.id) in self._ids)
            self._ids.add(hash(given.id))
            if aligned.skipped:
                self.skipped[aligned.skipped].append(given.id)
                self.lost_answers += [given.id] * aligned.lost_its_answer
            else:
                self.counts.update(usable=1, repaired=aligned.repaired, chosen=aligned.chosen)
                self._add_usable(aligned.question, context)
        if self.counts["usable"] > usable and context not in self.contexts:
            self.contexts.add(context)
            self.words["context"].append(len(paragraph.context.split()))

    def _add_usable(self, question: Question, context: int) -> None:
        golds, key = question.answers or (), hash((context, _key(question.text)))
        answers = frozenset([_key(gold.text) for gold in golds] or [0])
        if earlier := self.questions.get(key):
            self.counts.update(duplicates=1, conflicts=earlier.isdisjoint(answers))
        self.questions.setdefault(key, answers)
        self.counts["unanswerable"] += not golds
        self.words["question"].append(len(question.text.split()))
        self.words["answer"] += [len(gold.text.split()) for gold in golds[:1]]


def _key(text: str) -> int:
    return hash(" ".join(text.lower().split()))
