"""Tokenizes paragraphs and writes the TFRecords. A paragraph's shard and place depend only on the data."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import apache_beam as beam
import tensorflow as tf

from beam_jobs import summary
from beam_jobs.holdout import stable_hash
from keras_qa import storage
from keras_qa.data.encoding import Encoded, RecordEncoder
from keras_qa.data.examples import Paragraph
from keras_qa.data.manifest import Split
from keras_qa.runtime import tensorflow_writing
from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.text.vocabulary import Vocabulary

SHARD_CHARS = 2_000_000  # of context
BATCH_PARAGRAPHS = 128
THREADS = 3  # some tokenize in TensorFlow while one holds the interpreter


class WriteShards(beam.PTransform):
    """From (split, paragraph) to the `Summary` entries of the files written."""

    def __init__(self, vocabulary: beam.PCollection, folder: str) -> None:
        super().__init__()
        self.vocabulary, self.folder = vocabulary, folder

    def expand(self, paragraphs: beam.PCollection) -> beam.PCollection:
        chars = paragraphs | beam.MapTuple(lambda split, p: (split, len(p.context))) | beam.CombinePerKey(sum)
        return (
            paragraphs
            | beam.Map(_keyed_by_shard, beam.pvalue.AsDict(chars))
            | beam.GroupByKey()
            | beam.ParDo(_WriteShard(self.folder), beam.pvalue.AsSingleton(self.vocabulary))
        )


def _keyed_by_shard(item: tuple[str, Paragraph], chars: dict[str, int]) -> tuple[str, Paragraph]:
    split, paragraph = item
    shards = max(math.ceil(chars[split] / SHARD_CHARS), 1)
    return f"{split}-{int(stable_hash(paragraph.context) * shards):05d}-of-{shards:05d}.tfrecord", paragraph


class _WriteShard(beam.DoFn):
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.encoder: RecordEncoder | None = None

    def process(self, shard: tuple[str, Iterable[Paragraph]], vocabulary: Vocabulary) -> Iterator[summary.Summary]:
        self.encoder = self.encoder or RecordEncoder(build_tokenizer(vocabulary))
        name, paragraphs = shard[0], sorted(shard[1], key=lambda p: (stable_hash(p.context), repr(p)))
        batches = [
            paragraphs[first : first + BATCH_PARAGRAPHS] for first in range(0, len(paragraphs), BATCH_PARAGRAPHS)
        ]
        with ThreadPoolExecutor(THREADS) as pool:
            encoded = list(itertools.chain.from_iterable(pool.map(self.encoder, batches)))
        split_name = name.partition("-")[0]
        yield from (summary.skip(*skipped, split_name) for entry in encoded for skipped in entry.skipped)
        if kept := [entry for entry in encoded if entry.record]:
            split = _statistics(kept, name, self._write(name, kept))
            summary.count("written", split.questions)
            yield summary.Summary(splits={split_name: split})

    def _write(self, name: str, entries: list[Encoded]) -> int:
        path = storage.Path(self.folder) / name
        with (
            storage.replacing(path) as partial,
            tensorflow_writing(partial.parent),
            tf.io.TFRecordWriter(str(partial)) as writer,
        ):
            for entry in entries:
                writer.write(entry.record)
        return path.stat().length


def _statistics(entries: list[Encoded], name: str, size: int) -> Split:
    lengths = Counter(label.end - label.begin for entry in entries for label in entry.labels)
    return Split(
        shards={name: size},
        paragraphs=len(entries),
        questions=lengths.total(),
        unanswerable=lengths.pop(0, 0),
        context_tokens=sum(entry.context_length * len(entry.labels) for entry in entries),
        answer_lengths=lengths,
    )
