"""The TFRecord schema: one paragraph with all of its questions. `docs/data.md` lists the features."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_qa.data.examples import Gold, Paragraph, Question, to_utf8
from keras_qa.text.tokens import ColumnSpecs, Tokens
from keras_qa.text.windows import Pairs

type Columns = Mapping[str, np.ndarray]


class Label(NamedTuple):
    """An answer's half-open range of context tokens. With no answer it is empty, at the closest sentence."""

    begin: int
    end: int


class Labelled(NamedTuple):
    """One question from each of several records, parsed for training."""

    pairs: Pairs
    answer_begin: tf.Tensor  # [rows]: labels, as positions
    answer_end: tf.Tensor
    sentence_bounds: tf.Tensor  # sorted positions: where each sentence begins, and where the last one ends


def serialize(
    paragraph: Paragraph, context: Columns, questions: list[Columns], labels: list[Label], sentence_starts: list[int]
) -> bytes:
    golds = [gold for question in paragraph.questions for gold in question.answers or ()]
    texts = {
        "title": [paragraph.title],
        "context/text": [paragraph.context],
        "question/id": [question.id for question in paragraph.questions],
        "question/text": [question.text for question in paragraph.questions],
        "answer/text": [gold.text for gold in golds],
    }
    numbers = {
        "context/length": [len(context["ids"])],
        "context/sentence_starts": sentence_starts,
        "question/length": [len(question["ids"]) for question in questions],
        "question/answers": [len(question.answers or ()) for question in paragraph.questions],
        "answer/start": [-1 if gold.start is None else gold.start for gold in golds],
        "label/begin": [label.begin for label in labels],
        "label/end": [label.end for label in labels],
    }
    example = tf.train.Example()
    features = example.features.feature
    for name, strings in texts.items():
        features[name].bytes_list.value.extend(map(to_utf8, strings))
    for name, integers in numbers.items():
        features[name].int64_list.value.extend(integers)
    for name, column in context.items():  # raw arrays are many times quicker to write and parse than lists
        features[f"context/{name}"].bytes_list.value.append(column.tobytes())
        features[f"question/{name}"].bytes_list.value.append(b"".join(side[name].tobytes() for side in questions))
    return example.SerializeToString(deterministic=True)


def read_records(shards: Iterable[str]) -> Iterator[Paragraph]:
    """The raw text and gold answers again, for scoring."""
    for record in tf.data.TFRecordDataset(list(shards)).as_numpy_iterator():
        features = tf.train.Example.FromString(record).features.feature
        (title,), (context,), ids, texts, answers = (
            [value.decode(errors="surrogatepass") for value in features[name].bytes_list.value]
            for name in ("title", "context/text", "question/id", "question/text", "answer/text")
        )
        starts = (start if start >= 0 else None for start in features["answer/start"].int64_list.value)
        golds = map(Gold, answers, starts, strict=True)
        grouped = (tuple(itertools.islice(golds, count)) for count in features["question/answers"].int64_list.value)
        yield Paragraph(title, context, tuple(map(Question, ids, texts, grouped, strict=True)))


def question_count(record: tf.Tensor) -> tf.Tensor:
    return tf.size(tf.io.parse_single_example(record, {"label/begin": tf.io.RaggedFeature(tf.int64)})["label/begin"])


def parse(records: tf.Tensor, question_numbers: tf.Tensor, columns: ColumnSpecs) -> Labelled:
    """Parses `records` [rows], and picks from each the question with the given number."""
    lists = "context/length", "context/sentence_starts", "question/length", "label/begin", "label/end"
    arrays = [f"{side}/{name}" for side in ("context", "question") for name in columns]
    parsed = tf.io.parse_example(
        records,
        {name: tf.io.RaggedFeature(tf.int64, row_splits_dtype=tf.int32) for name in lists}
        | {name: tf.io.FixedLenFeature([], tf.string) for name in arrays},
    )
    parsed |= {name: tf.cast(parsed[name], tf.int32) for name in lists}

    def tokens(side: str) -> Tokens:
        decoded = {
            name: tf.reshape(tf.io.decode_raw(tf.strings.reduce_join(parsed[f"{side}/{name}"]), dtype), [-1, *shape])
            for name, (dtype, shape) in columns.items()
        }
        return Tokens.from_lengths(decoded, parsed[f"{side}/length"].values)

    contexts = tokens("context")
    origins = contexts.splits[:-1]
    chosen = parsed["question/length"].row_starts() + question_numbers
    sentences = parsed["context/sentence_starts"]
    return Labelled(
        Pairs(tokens("question"), contexts, chosen, tf.range(tf.size(records))),
        origins + tf.gather(parsed["label/begin"].values, chosen),
        origins + tf.gather(parsed["label/end"].values, chosen),
        tf.concat([sentences.values + tf.gather(origins, sentences.value_rowids()), contexts.splits[-1:]], axis=0),
    )
