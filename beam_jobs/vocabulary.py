"""Counts the training words and joins them with pretrained vectors."""

import io
from collections import Counter
from collections.abc import Iterable

import apache_beam as beam
import numpy as np
import tensorflow as tf

from beam_jobs import summary
from keras_qa import storage
from keras_qa.config.settings import VocabularyConfig
from keras_qa.data import hub
from keras_qa.data.examples import Paragraph
from keras_qa.data.manifest import VECTORS_FILE
from keras_qa.data.vectors import read_vectors
from keras_qa.errors import UserError
from keras_qa.storage import Path
from keras_qa.text.tokens import without_nul
from keras_qa.text.vocabulary import RESERVED_WORDS, VOCABULARY_FILE, Vocabulary
from keras_qa.text.words import lower, split_words

LONGEST_CHUNK = 40  # text without spaces never repeats, so it is split into words at once


class ChooseWords(beam.PTransform):
    """From training paragraphs to one `Vocabulary`."""

    def __init__(self, config: VocabularyConfig, vectors: str | None, folder: str) -> None:
        super().__init__()
        self.config, self.vectors, self.folder = config, vectors, folder

    def expand(self, paragraphs: beam.PCollection) -> beam.PCollection:
        chunks = paragraphs | beam.BatchElements(512, 512) | beam.Map(_count_chunks) | beam.CombineGlobally(_add)
        counts = chunks | beam.Map(_count_words)
        if self.vectors:
            return counts | beam.Map(_join_vectors, self.vectors, self.config.frequent_vectors, self.folder)
        return counts | beam.Map(_frequent_words, self.config.min_count)


def write_vocabulary(vocabulary: Vocabulary, folder: str) -> Vocabulary:
    storage.write_bytes(Path(folder) / VOCABULARY_FILE, vocabulary.model_dump_json().encode())
    return vocabulary


def _count_chunks(paragraphs: list[Paragraph]) -> Counter[str]:
    """What stands between spaces. No word spans one, so each distinct chunk need be tokenized only once."""
    texts = [p.context for p in paragraphs] + [question.text for p in paragraphs for question in p.questions]
    chunks = Counter(" ".join(texts).split(" "))
    long = Counter({chunk: chunks.pop(chunk) for chunk in list(chunks) if len(chunk) > LONGEST_CHUNK})
    return chunks + _count_words(long) if long else chunks


def _count_words(chunks: Counter[str]) -> Counter[str]:
    found = split_words(without_nul(tf.constant(list(chunks), tf.string)))[0]
    words, numbers = tf.unique(found.values)
    times = tf.gather(np.fromiter(chunks.values(), np.int64), found.value_rowids())
    counts = tf.math.unsorted_segment_sum(times, numbers, tf.size(words))
    return Counter(dict(zip(map(bytes.decode, words.numpy()), counts.numpy().tolist(), strict=True)))


def _add(counts: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for part in counts:
        total.update(part)
    return total


def _lowered(words: Iterable[str]) -> list[str]:
    """As the tokenizer lowers them, which is not always as Python does."""
    return [word.decode() for word in lower(tf.constant(list(words), tf.string)).numpy()]


def _frequent_words(counts: Counter[str], min_count: int) -> Vocabulary:
    """Rare words stay unknown, so that the unknown word's vector is trained too."""
    merged: Counter[str] = Counter()
    for word, count in zip(_lowered(counts), counts.values(), strict=True):
        merged[word] += count
    words = sorted((word for word in merged if merged[word] >= min_count), key=lambda word: (-merged[word], word))
    return Vocabulary(kind="words", tokens=RESERVED_WORDS + words)


def _join_vectors(counts: Counter[str], source: str, frequent: int, folder: str) -> Vocabulary:
    """A word without a vector stays unknown: its vector would be frozen at zero, as the unknown word's is."""
    lowered = _lowered(counts)
    path = hub.download(source) if source.startswith(hub.PREFIX) else Path(source)
    vectors = read_vectors(path, {*counts, *lowered}, frequent)
    found = sum(word in vectors or lower_case in vectors for word, lower_case in zip(counts, lowered, strict=True))
    if not found:
        raise UserError(f"{source} has no vector for any of the training words.")
    summary.count("training words", len(counts))
    summary.count("training words with a vector", found)

    words = [word for word in vectors if word not in RESERVED_WORDS]
    zero = np.zeros_like(next(iter(vectors.values())))
    content = io.BytesIO()
    np.save(content, np.stack([zero] * len(RESERVED_WORDS) + [vectors[word] for word in words]))
    storage.write_bytes(Path(folder) / VECTORS_FILE, content.getvalue())
    return Vocabulary(kind="words", tokens=RESERVED_WORDS + words)
