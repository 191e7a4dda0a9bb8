"""Tokenized texts, and what every tokenizer has in common."""

import abc
from typing import ClassVar, NamedTuple, Self

import tensorflow as tf

type Tensors = dict[str, tf.Tensor]
type ColumnSpecs = dict[str, tuple[tf.DType, tuple[int, ...]]]  # the type and shape of what one token holds


class Tokens(NamedTuple):
    """The tokens of several texts, end to end. A *position* is an index into all of them."""

    columns: Tensors  # each [tokens, ...]: `ids`, code point `starts` and `ends`, and a tokenizer's extras
    splits: tf.Tensor  # [texts + 1]: text i has the positions from splits[i] up to splits[i + 1]

    @classmethod
    def from_lengths(cls, columns: Tensors, lengths: tf.Tensor) -> Self:
        return cls(columns, tf.pad(tf.cumsum(tf.cast(lengths, tf.int32)), [[1, 0]]))

    def bounds(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The half-open range of positions of each of these texts."""
        return tf.gather(self.splits, rows), tf.gather(self.splits, rows + 1)

    def padded(self, positions: tf.Tensor, mask: tf.Tensor) -> Tensors:
        """The columns at `positions` [batch, length], zero where `mask` is false, and `mask` itself."""
        columns = {"mask": mask}
        for name, column in self.columns.items():
            values = tf.gather(column, tf.where(mask, positions, 0))
            keep = mask if values.shape.rank == 2 else mask[:, :, None]
            columns[name] = tf.where(keep, values, tf.zeros([], values.dtype))
        return columns

    def covering(self, rows: tf.Tensor, start: tf.Tensor, end: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The half-open range of positions that covers code points [start, end) of each of these texts."""
        token_rows = tf.repeat(tf.range(tf.size(self.splits) - 1), self.splits[1:] - self.splits[:-1])

        def ordered(row: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
            return tf.cast(row, tf.int64) * 2**32 + tf.cast(offset, tf.int64)

        return (
            tf.searchsorted(ordered(token_rows, self.columns["ends"]), ordered(rows, start), side="right"),
            tf.searchsorted(ordered(token_rows, self.columns["starts"]), ordered(rows, end), side="left"),
        )


class Tokenizer(tf.Module, abc.ABC):
    COLUMNS: ClassVar[ColumnSpecs] = {"ids": (tf.int32, ()), "starts": (tf.int32, ()), "ends": (tf.int32, ())}

    def __call__(self, texts: tf.Tensor) -> Tokens:
        """Tokenizes valid UTF-8 `texts` [N]."""
        texts = without_nul(texts)
        columns, starts, ends = self.split(texts)
        columns["starts"], columns["ends"] = _code_point_offsets(texts, starts, ends)
        return Tokens.from_lengths(columns, starts.row_lengths())

    @abc.abstractmethod
    def split(self, texts: tf.Tensor) -> tuple[Tensors, tf.RaggedTensor, tf.RaggedTensor]:
        """Each token's columns, and its byte offsets [N, (tokens)] in its text."""

    @abc.abstractmethod
    def model_inputs(self, question: Tensors, context: Tensors) -> Tensors:
        """What this tokenizer's models take, from the padded columns of questions and windows."""


def without_nul(texts: tf.Tensor) -> tf.Tensor:
    """tensorflow-text stops reading at a NUL. A space in its place keeps every offset."""
    return tf.strings.regex_replace(texts, r"\x00", " ")


def _code_point_offsets(texts: tf.Tensor, starts: tf.RaggedTensor, ends: tf.RaggedTensor) -> tuple[tf.Tensor, ...]:
    """Turns byte offsets into code points. A token that holds part of a character gets all of it."""
    data = tf.io.decode_raw(tf.strings.reduce_join(texts) + " ", tf.uint8)
    chars_before = tf.pad(tf.cumsum(tf.cast((data < 0x80) | (data >= 0xC0), tf.int32)), [[1, 0]])  # [bytes + 1]
    origin = tf.gather(tf.cumsum(tf.strings.length(texts), exclusive=True), starts.value_rowids())  # [tokens]
    first = tf.gather(chars_before, origin + tf.cast(starts.values, tf.int32) + 1) - 1
    last = tf.gather(chars_before, origin + tf.cast(ends.values, tf.int32))
    zero = tf.gather(chars_before, origin)
    return first - zero, last - zero
