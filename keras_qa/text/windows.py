"""Windows over tokenized contexts: cutting them, labelling them, and padding them into a model's inputs."""

from typing import NamedTuple

import tensorflow as tf

from keras_qa.text.tokens import Tensors, Tokenizer, Tokens

LENGTH_STEP = 8  # CPU kernels are compiled and kept for each shape, so few shapes save time and memory


class Windows(NamedTuple):
    row: tf.Tensor  # [windows]: the question that each window is read for
    begin: tf.Tensor  # [windows]: a half-open range of positions
    end: tf.Tensor

    def take(self, indices: tf.Tensor) -> Windows:
        return Windows(*(tf.gather(field, indices) for field in self))

    def where(self, keep: tf.Tensor) -> Windows:
        return self.take(tf.where(keep)[:, 0])

    def slots(self, answer_begin: tf.Tensor, answer_end: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The slots of the answer's first and last token in each window, from each row's half-open range.

        Slot 0 means "no answer": the row has none (its range is empty), or this window does not hold all of it.
        """
        begin, end = tf.gather(answer_begin, self.row), tf.gather(answer_end, self.row)
        holds = (self.begin <= begin) & (begin < end) & (end <= self.end)
        return tf.where(holds, begin - self.begin + 1, 0), tf.where(holds, end - self.begin, 0)


def slide(begin: tf.Tensor, end: tf.Tensor, size: int, overlap: int) -> Windows:
    """Covers each row's range of positions with overlapping windows. An empty range gets none."""
    last_begin = tf.maximum(end - overlap, tf.minimum(begin + 1, end))
    begins = tf.ragged.range(begin, last_begin, size - overlap, row_splits_dtype=tf.int32)
    row = begins.value_rowids()
    return Windows(row, begins.values, tf.minimum(begins.values + size, tf.gather(end, row)))


class Pairs(NamedTuple):
    """Questions and the contexts that they are asked of."""

    questions: Tokens
    contexts: Tokens
    question_rows: tf.Tensor  # [rows]: each row's text in `questions`
    context_rows: tf.Tensor  # [rows]: each row's text in `contexts`; rows may share one

    def lengths(self, windows: Windows, question_size: int) -> tf.Tensor:
        """The number of tokens that the model reads for each window."""
        begin, end = self.questions.bounds(tf.gather(self.question_rows, windows.row))
        return tf.minimum(end - begin, question_size) + windows.end - windows.begin

    def batch(self, windows: Windows, tokenizer: Tokenizer, question_size: int) -> tuple[Tensors, Tensors]:
        """The model's inputs for some windows, and their padded context columns."""
        begin, end = self.questions.bounds(tf.gather(self.question_rows, windows.row))
        mask = tf.sequence_mask(tf.minimum(end - begin, question_size))
        steps = tf.range(tf.shape(mask)[1])
        middle = tf.maximum(end - begin - question_size, 0)[:, None]  # left out of an overlong question
        question = self.questions.padded(begin[:, None] + steps + tf.where(steps < question_size // 2, 0, middle), mask)

        mask = tf.sequence_mask(windows.end - windows.begin)
        context = self.contexts.padded(windows.begin[:, None] + tf.range(tf.shape(mask)[1]), mask)
        return tokenizer.model_inputs(question, context), context


def rounded_up(tensors: Tensors, step: int = LENGTH_STEP) -> Tensors:
    """Pads each [batch, length, ...] with zeros, to a multiple of `step`."""
    return {
        name: tf.pad(values, [[0, 0], [0, -tf.shape(values)[1] % step], *[[0, 0]] * (values.shape.rank - 2)])
        for name, values in tensors.items()
    }
