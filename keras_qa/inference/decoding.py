"""From logits to the best spans of each question."""

from typing import NamedTuple

import tensorflow as tf

ILLEGAL = -1e9  # the score of a span that does not exist


class Spans(NamedTuple):
    """The best spans of some windows or rows, best first. Each field is [n, k]."""

    score: tf.Tensor  # the log odds of the span against "no answer"
    start: tf.Tensor  # half-open code point offsets; -1 where there is no such span
    end: tf.Tensor


def window_spans(
    start_logits: tf.Tensor,
    end_logits: tf.Tensor,
    token_starts: tf.Tensor,
    token_ends: tf.Tensor,
    longest: int,
    k: int,
    knows_slot_zero: tf.Tensor,
) -> Spans:
    """Maximises p(start)·p(end) over spans of up to `longest` tokens.

    Logits are [windows, 1 + length] and offsets [windows, length]. A span begins and ends on a token that has text,
    which padding has not. Scoring against each window's own slot 0 puts all windows on one scale; a model that never
    learned slot 0 is scored by its raw logits.
    """
    has_text = token_ends > token_starts
    first, last = (
        tf.where(has_text, logits[:, 1:] - tf.where(knows_slot_zero, logits[:, :1], 0.0), ILLEGAL)
        for logits in (start_logits, end_logits)
    )
    count, length = tf.unstack(tf.shape(first))
    reach = tf.range(length)[:, None] + tf.range(longest)  # [length, longest]: the last token of each span
    scores = first[:, :, None] + tf.gather(tf.pad(last, [[0, 0], [0, longest]], constant_values=ILLEGAL), reach, axis=1)
    flat = tf.pad(tf.reshape(scores, [count, length * longest]), [[0, 0], [0, k]], constant_values=ILLEGAL)
    score, index = tf.math.top_k(flat, k)

    legal = score > ILLEGAL / 2
    index = tf.where(legal, index, 0)
    start = tf.gather(token_starts, index // longest, batch_dims=1)
    end = tf.gather(token_ends, index // longest + index % longest, batch_dims=1)
    return Spans(tf.where(legal, score, ILLEGAL), tf.where(legal, start, -1), tf.where(legal, end, -1))


def merge_windows(spans: Spans, window_rows: tf.Tensor, rows: tf.Tensor, k: int) -> Spans:
    """The best `k` distinct spans of each of `rows` rows. Overlapping windows often find the same one."""
    owner = tf.repeat(window_rows, tf.shape(spans.score)[1])
    score, start, end = (tf.reshape(field, [-1]) for field in spans)

    order = tf.argsort(score, direction="DESCENDING", stable=True)
    order = order[tf.gather(start, order) >= 0]
    order = tf.gather(order, tf.argsort(tf.gather(owner, order), stable=True))
    distinct, group = tf.raw_ops.UniqueV2(x=tf.gather(tf.stack([owner, start, end], axis=1), order), axis=[0])
    best = tf.gather(order, tf.math.unsorted_segment_min(tf.range(tf.size(order)), group, tf.shape(distinct)[0]))

    def by_row(values: tf.Tensor, absent: float) -> tf.Tensor:
        ragged = tf.RaggedTensor.from_value_rowids(
            tf.gather(values, best), tf.gather(owner, best), rows, validate=False
        )
        return ragged.to_tensor(absent, shape=[None, k])

    return Spans(by_row(score, ILLEGAL), by_row(start, -1), by_row(end, -1))
