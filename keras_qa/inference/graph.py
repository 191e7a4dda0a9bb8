"""The one path from raw text to spans. Validation, `predict`, `ask` and the SavedModel all run it."""

from dataclasses import dataclass
from typing import NamedTuple

import tensorflow as tf

from keras_qa.answer import CANDIDATES, MAX_QUESTION_CHARS, OK
from keras_qa.config.settings import WindowConfig
from keras_qa.inference.decoding import Spans, merge_windows, window_spans
from keras_qa.models.base import SpanModel
from keras_qa.models.loss import span_loss
from keras_qa.text.tokens import Tokenizer, Tokens
from keras_qa.text.windows import LENGTH_STEP, Pairs, Windows, rounded_up, slide

# The model reads about this many tokens at a time, however much text there is. A recurrent step has one from each row.
BATCH_TOKENS, RECURRENT_BATCH_TOKENS = 1_536, 8_192
WINDOW_PENALTY = 1.0  # each window is one more chance of a false answer, so scores fall by this times log(windows)


class Reading(NamedTuple):
    """What the model found for each row, before the threshold and the confidence are applied."""

    status: tf.Tensor  # [N]
    text: tf.Tensor  # [N, K]: distinct spans, best first
    score: tf.Tensor  # [N, K]: see `Spans`
    start: tf.Tensor
    end: tf.Tensor
    nll: tf.Tensor  # [N]: the loss on the gold span, if one was given


@dataclass(frozen=True)
class ReadingGraph:
    model: SpanModel
    tokenizer: Tokenizer
    windows: WindowConfig
    longest_answer: int

    @property
    def members(self) -> tuple[ReadingGraph, ...]:
        """It is a vote of one."""
        return (self,)

    def __call__(
        self,
        question: tf.Tensor,
        context: tf.Tensor,
        knows_slot_zero: tf.Tensor,
        gold: tf.Tensor | None = None,
        max_context_chars: int | None = None,
    ) -> Reading:
        """Reads strings [N]. `gold` [N, 2] holds code point spans, empty where there is no answer."""
        pairs, status = self._tokenize(question, context, max_context_chars)
        begin, end = pairs.contexts.bounds(pairs.context_rows)
        windows = slide(begin, tf.where(status == OK, end, begin), self.windows.size, self.windows.overlap)
        lengths = pairs.lengths(windows, self.windows.question_size)
        windows = windows.take(tf.argsort(lengths, direction="DESCENDING", stable=True))

        rows = tf.size(question)
        if gold is None:
            found, _ = self._read_windows(pairs, windows, knows_slot_zero, None)
            nll = tf.zeros([rows])
        else:
            slots = windows.slots(*pairs.contexts.covering(pairs.context_rows, gold[:, 0], gold[:, 1]))
            slots = tf.where(tf.gather(gold[:, 0] < gold[:, 1], windows.row), slots, 0)  # [2, windows]
            found, losses = self._read_windows(pairs, windows, knows_slot_zero, slots)
            nll = _row_losses(losses, slots[0] > 0, windows.row, rows)

        spans = merge_windows(found, windows.row, rows, CANDIDATES)
        counts = tf.math.unsorted_segment_sum(tf.ones_like(windows.row, tf.float32), windows.row, rows)
        spans = spans._replace(score=spans.score - WINDOW_PENALTY * tf.math.log(tf.maximum(counts, 1))[:, None])
        return Reading(status, _slices(context, spans), *spans, nll)

    def _tokenize(self, question: tf.Tensor, context: tf.Tensor, max_chars: int | None) -> tuple[Pairs, tf.Tensor]:
        contexts, context_rows = tf.unique(context)  # questions often share one
        question_tokens, question_status = self._checked(question, "question", MAX_QUESTION_CHARS)
        context_tokens, context_status = self._checked(contexts, "context", max_chars)
        pairs = Pairs(question_tokens, context_tokens, tf.range(tf.size(question)), context_rows)
        return pairs, tf.where(question_status == OK, tf.gather(context_status, context_rows), question_status)

    def _checked(self, texts: tf.Tensor, name: str, max_chars: int | None) -> tuple[Tokens, tf.Tensor]:
        """Tokens and a status for each text. A refused text is never tokenized."""
        status = tf.fill(tf.shape(texts), OK)
        if max_chars:
            too_long = tf.strings.length(texts, unit="UTF8_CHAR") > max_chars
            status = tf.where(too_long, f"{name} is longer than {max_chars} characters", status)
            texts = tf.where(too_long, "", texts)
        valid = texts == tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8")
        status = tf.where(valid, status, f"{name} is not valid UTF-8")

        tokens = self.tokenizer(tf.where(valid, texts, ""))
        characters = tf.RaggedTensor.from_row_splits(
            tokens.columns["ends"] - tokens.columns["starts"], tokens.splits, validate=False
        )
        return tokens, tf.where((status == OK) & (tf.reduce_sum(characters, axis=1) <= 0), f"{name} is empty", status)

    def _read_windows(
        self, pairs: Pairs, windows: Windows, knows_slot_zero: tf.Tensor, slots: tf.Tensor | None
    ) -> tuple[Spans, tf.Tensor]:
        """Runs the model over windows sorted from long to short: each one's spans, and its loss on `slots`."""
        lengths = pairs.lengths(windows, self.windows.question_size)
        total, tokens = tf.size(lengths), RECURRENT_BATCH_TOKENS if self.model.architecture.recurrent else BATCH_TOKENS

        def read_batch(done: tf.Tensor, results: list[tf.TensorArray]) -> tuple[tf.Tensor, list[tf.TensorArray]]:
            longest = lengths[done] + -lengths[done] % LENGTH_STEP
            chosen = tf.range(done, tf.minimum(done + tf.maximum(tokens // longest, 1), total))
            inputs, context = pairs.batch(windows.take(chosen), self.tokenizer, self.windows.question_size)
            logits = self.model(rounded_up(inputs), training=False)
            starts, ends = rounded_up({name: context[name] for name in ("starts", "ends")}).values()
            spans = window_spans(
                logits["start"], logits["end"], starts, ends, self.longest_answer, CANDIDATES, knows_slot_zero
            )
            if slots is None:
                loss = tf.zeros(tf.shape(chosen))
            else:
                loss = span_loss(logits, *tf.unstack(tf.gather(slots, chosen, axis=1), 2))
            return chosen[-1] + 1, [a.write(a.size(), value) for a, value in zip(results, (*spans, loss), strict=True)]

        empty = [tf.zeros([0, CANDIDATES], dtype) for dtype in (tf.float32, tf.int32, tf.int32)] + [tf.zeros([0])]
        arrays = [
            tf.TensorArray(v.dtype, 1, dynamic_size=True, infer_shape=False, element_shape=[None, *v.shape[1:]]).write(
                0, v
            )
            for v in empty
        ]
        _, arrays = tf.while_loop(lambda done, _: done < total, read_batch, (0, arrays), parallel_iterations=2)
        score, start, end, losses = (array.concat() for array in arrays)
        return Spans(score, start, end), losses


def _row_losses(losses: tf.Tensor, holds_answer: tf.Tensor, window_rows: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """The mean loss of the windows that hold a row's answer, or of all its windows if none does."""
    holders = tf.math.unsorted_segment_sum(tf.cast(holds_answer, tf.int32), window_rows, rows)
    counted = holds_answer | (tf.gather(holders, window_rows) == 0)
    return tf.math.unsorted_segment_mean(losses[counted], window_rows[counted], rows)


def _slices(context: tf.Tensor, spans: Spans) -> tf.Tensor:
    """`context[start:end]` for each span [N, K], one column at a time so that no context is copied K times."""
    readable = tf.where(spans.start[:, 0] >= 0, context, "")
    starts, lengths = (tf.unstack(v, CANDIDATES, axis=1) for v in (tf.maximum(spans.start, 0), spans.end - spans.start))
    columns = [tf.strings.substr(readable, *span, unit="UTF8_CHAR") for span in zip(starts, lengths, strict=True)]
    return tf.stack(columns, axis=1)
