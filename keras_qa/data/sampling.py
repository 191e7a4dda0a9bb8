"""Chooses the windows that each question trains on."""

import tensorflow as tf

from keras_qa.config.settings import WindowConfig
from keras_qa.data.records import Labelled
from keras_qa.text.windows import Windows, slide

OTHER_WINDOWS = 2  # of a long context's windows away from the answer, about this many are kept each time
ANSWERLESS_SHARE = 0.5  # gives about SQuAD 2.0's share of unanswerable questions


def full_windows(questions: Labelled, config: WindowConfig, seed: tf.Tensor) -> Windows:
    """The windows that reading would cut: those at the answer, and a sample of the others."""
    pairs = questions.pairs
    context_begin, context_end = pairs.contexts.bounds(pairs.context_rows)
    windows = slide(context_begin, context_end, config.size, config.overlap)
    begin, end = (tf.gather(side, windows.row) for side in _focus(questions))
    touches = (windows.begin < end) & (begin < windows.end)

    # A window that cuts the answer is neither right nor wrong, so it moves until it holds all of it.
    moved = tf.where(touches, tf.minimum(tf.maximum(windows.begin, end - config.size), begin), windows.begin)
    windows = Windows(windows.row, moved, tf.minimum(moved + config.size, tf.gather(context_end, windows.row)))

    siblings = tf.gather(tf.math.bincount(windows.row), windows.row)
    sampled = tf.random.stateless_uniform(tf.shape(siblings), seed) * tf.cast(siblings, tf.float32) < OTHER_WINDOWS
    return _without_cut_answers(windows.where(touches | sampled), questions)


def short_windows(questions: Labelled, size: int, config: WindowConfig, seed: tf.Tensor) -> Windows:
    """The sentences that hold the answer, grown at random by whole sentences while they fit in `size` tokens."""
    pairs, bounds = questions.pairs, questions.sentence_bounds
    context_begin, context_end = pairs.contexts.bounds(pairs.context_rows)

    def bound_before(position: tf.Tensor) -> tf.Tensor:
        return tf.gather(bounds, tf.searchsorted(bounds, tf.minimum(position, context_end), side="right") - 1)

    def bound_after(position: tf.Tensor) -> tf.Tensor:
        return tf.gather(bounds, tf.searchsorted(bounds, tf.maximum(position, context_begin), side="left"))

    def grow_left(begin: tf.Tensor, end: tf.Tensor) -> tf.Tensor:
        return tf.minimum(begin, bound_after(end - size))

    focus_begin, focus_end = _focus(questions)
    begin, end = bound_before(focus_begin), bound_after(focus_end)
    begin = tf.where(tf.random.stateless_uniform(tf.shape(begin), seed) < 0.5, grow_left(begin, end), begin)
    end = tf.maximum(end, bound_before(begin + size))
    begin = tf.maximum(grow_left(begin, end), focus_end - config.size)  # one sentence may outgrow a window
    windows = Windows(tf.range(tf.size(begin)), begin, tf.minimum(end, begin + config.size))
    return _without_cut_answers(windows, questions)


def answerless_windows(questions: Labelled, config: WindowConfig, seed: tf.Tensor) -> Windows:
    """For some one-window contexts, the sentences on the longer side of the answer: the same subject, but no answer."""
    pairs, bounds = questions.pairs, questions.sentence_bounds
    begin, end = pairs.contexts.bounds(pairs.context_rows)
    before = tf.gather(bounds, tf.searchsorted(bounds, questions.answer_begin, side="right") - 1)
    after = tf.gather(bounds, tf.searchsorted(bounds, questions.answer_end, side="left"))
    left = before - begin > end - after
    windows = Windows(tf.range(tf.size(begin)), tf.where(left, begin, after), tf.where(left, before, end))
    sampled = tf.random.stateless_uniform(tf.shape(begin), seed) < ANSWERLESS_SHARE
    return windows.where(sampled & (windows.begin < windows.end) & (end - begin <= config.size))


def _focus(questions: Labelled) -> tuple[tf.Tensor, tf.Tensor]:
    """The answer, or else one token of the sentence closest to the question."""
    return questions.answer_begin, tf.maximum(questions.answer_end, questions.answer_begin + 1)


def _without_cut_answers(windows: Windows, questions: Labelled) -> Windows:
    """Leaves out the questions whose answer is longer than a window."""
    begin, end = (tf.gather(side, windows.row) for side in _focus(questions))
    touches = (windows.begin < end) & (begin < windows.end)
    return windows.where(~touches | ((windows.begin <= begin) & (end <= windows.end)))
