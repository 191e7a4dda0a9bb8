"""Turns paragraphs into records: tokenizes them and labels each question."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_qa.data.examples import Paragraph, Question
from keras_qa.data.records import Columns, Label, serialize
from keras_qa.data.sentences import Sentences
from keras_qa.text.tokens import Tokenizer, Tokens


class Encoded(NamedTuple):
    record: bytes | None  # None when no question is left
    context_length: int
    labels: list[Label]
    skipped: list[tuple[str, str]]  # the reason and the question's id


class RecordEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenize = tf.function(tokenizer.__call__, [tf.TensorSpec([None], tf.string)], autograph=False)

    def __call__(self, paragraphs: Sequence[Paragraph]) -> list[Encoded]:
        """Encodes a batch of paragraphs whose questions are aligned."""
        sentences = [Sentences(paragraph.context) for paragraph in paragraphs]
        contexts = self._tokenize([paragraph.context for paragraph in paragraphs])
        questions = _by_text(self._tokenize(tf.constant([q.text for p in paragraphs for q in p.questions])))

        # Each paragraph's labels and then its sentence starts, all mapped to tokens in one call.
        spans = [
            [_span(question, split) for question in paragraph.questions] + [(start, start) for start in split.starts]
            for paragraph, split in zip(paragraphs, sentences, strict=True)
        ]
        counts = [len(group) for group in spans]
        rows = np.repeat(np.arange(len(spans)), counts)
        positions = np.stack(contexts.covering(rows, *np.concatenate(spans).T), axis=1)
        ranges = np.split(positions - contexts.splits.numpy()[rows, None], np.cumsum(counts)[:-1])

        return [
            _encode(paragraph, context, [next(questions) for _ in paragraph.questions], found.tolist())
            for paragraph, context, found in zip(paragraphs, _by_text(contexts), ranges, strict=True)
        ]


def _span(question: Question, sentences: Sentences) -> tuple[int, int]:
    return question.span if question.answers else (sentences.closest(question.text),) * 2


def _encode(paragraph: Paragraph, context: Columns, asked: list[Columns], ranges: list[list[int]]) -> Encoded:
    length, has_text = len(context["ids"]), (context["ends"] > context["starts"]).any()
    kept, columns, labels, skipped = [], [], [], []
    for question, tokens, (begin, end) in zip(paragraph.questions, asked, ranges, strict=False):
        if not has_text:
            skipped.append(("empty context", question.id))
        elif not (tokens["ends"] > tokens["starts"]).any():
            skipped.append(("empty question", question.id))
        elif question.answers and begin >= end:
            skipped.append(("answer has no visible text", question.id))
        else:
            kept.append(question)
            columns.append(tokens)
            labels.append(Label(begin, end) if question.answers else Label(*(min(begin, length - 1),) * 2))
    sentence_starts = sorted({0} | {begin for begin, _ in ranges[len(asked) :] if begin < length})
    record = serialize(paragraph._replace(questions=tuple(kept)), context, columns, labels, sentence_starts)
    return Encoded(record if kept else None, length, labels, skipped)


def _by_text(tokens: Tokens) -> Iterator[Columns]:
    columns = {name: column.numpy() for name, column in tokens.columns.items()}
    splits = tokens.splits.numpy().tolist()
    for begin, end in itertools.pairwise(splits):
        yield {name: column[begin:end] for name, column in columns.items()}
