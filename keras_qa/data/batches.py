"""The stream of training batches.

An epoch's questions are shuffled and grouped into *pools*. A pool's windows are sorted by length and cut into batches,
which come in random order. Every draw depends only on the seed, the epoch and the pool, so a run can resume anywhere.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import tensorflow as tf

from keras_qa.config.settings import Settings
from keras_qa.data import records
from keras_qa.data.manifest import PreparedData
from keras_qa.data.sampling import answerless_windows, full_windows, short_windows
from keras_qa.text.tokens import Tensors, Tokenizer
from keras_qa.text.windows import LENGTH_STEP, Windows, rounded_up

SHUFFLED_PARAGRAPHS = 2_000
SHUFFLED_QUESTIONS = 16_000
POOL_QUESTIONS = 2_048
POOL_TOKENS = 1_000_000  # bounds a pool's memory when contexts are long
MIN_POOLS = 8  # the curriculum changes between pools, so small data needs several too
XLA_LENGTH_STEP = 64  # XLA compiles the whole model for each length


class Batch(NamedTuple):
    inputs: Tensors
    start: tf.Tensor  # [batch]: the gold slots
    end: tf.Tensor


class Place(NamedTuple):
    pool: tf.Tensor
    batch: tf.Tensor
    batches_in_pool: tf.Tensor


@dataclass(frozen=True)
class BatchStream:
    data: PreparedData
    tokenizer: Tokenizer
    settings: Settings
    add_answerless: bool = False  # so that data with no unanswerable question does not unteach abstaining

    @property
    def pool_size(self) -> int:
        split, batch = self.data.manifest.splits["train"], self.settings.training.batch_size
        size = min(POOL_QUESTIONS, split.questions // MIN_POOLS, POOL_TOKENS * split.questions // split.context_tokens)
        return max(size // batch, 1) * batch

    @property
    def pools(self) -> int:
        return math.ceil(self.data.manifest.splits["train"].questions / self.pool_size)

    def epoch(self, epoch: int, short: bool, first_pool: int = 0) -> tf.data.Dataset:
        """The `(Place, Batch)` pairs of one epoch, on short windows or on full ones."""
        seed = tf.constant([self.settings.training.seed, epoch], tf.int64)
        shards, paragraphs, questions = tf.unstack(tf.random.stateless_uniform([3], seed, 1, 2**31, tf.int64))
        shuffled = (
            tf.data.Dataset.from_tensor_slices(self.data.shards("train"))
            .shuffle(len(self.data.shards("train")), shards, reshuffle_each_iteration=False)
            .flat_map(tf.data.TFRecordDataset)
            .shuffle(SHUFFLED_PARAGRAPHS, paragraphs, reshuffle_each_iteration=False)
            .flat_map(_each_question)
            .shuffle(SHUFFLED_QUESTIONS, questions, reshuffle_each_iteration=False)
        )
        pools = shuffled.batch(self.pool_size).enumerate().skip(first_pool)
        options = tf.data.Options()
        options.autotune.enabled = False  # it has nothing to tune, and a dropped iterator waits for its next wake-up
        return (
            pools.flat_map(lambda pool, rows: self._batches(pool, rows, seed, short)).prefetch(2).with_options(options)
        )

    def _batches(self, pool: tf.Tensor, rows: tuple[tf.Tensor, ...], seed: tf.Tensor, short: bool) -> tf.data.Dataset:
        serialized, numbers = rows
        config, training = self.settings.windows, self.settings.training
        window_seed, order_seed = tf.unstack(tf.random.split(tf.random.fold_in(seed, pool)))
        questions = records.parse(serialized, numbers, self.tokenizer.COLUMNS)
        if short:
            windows = short_windows(questions, training.short_window, config, window_seed)
        else:
            windows = full_windows(questions, config, window_seed)
        if self.add_answerless:
            extra = answerless_windows(questions, config, tf.random.fold_in(window_seed, 1))
            windows = Windows(*(tf.concat(pair, axis=0) for pair in zip(windows, extra, strict=True)))
        windows = windows.take(tf.argsort(questions.pairs.lengths(windows, config.question_size), stable=True))

        total = tf.size(windows.row)
        count = -(-total // (training.batch_size * (2 if short else 1)))
        order = tf.argsort(tf.random.stateless_uniform([count], order_seed), stable=True)

        def batch(number: tf.Tensor, part: tf.Tensor) -> tuple[Place, Batch]:
            chosen = windows.take(tf.range(part * total // count, (part + 1) * total // count))
            inputs, _ = questions.pairs.batch(chosen, self.tokenizer, config.question_size)
            slots = chosen.slots(questions.answer_begin, questions.answer_end)
            step = XLA_LENGTH_STEP if training.xla else LENGTH_STEP
            return Place(pool, number, count), Batch(rounded_up(inputs, step), *slots)

        return tf.data.Dataset.from_tensor_slices(order).enumerate().map(batch)


def _each_question(record: tf.Tensor) -> tf.data.Dataset:
    numbers = tf.data.Dataset.from_tensor_slices(tf.range(records.question_count(record)))
    return numbers.map(lambda number: (record, number))
