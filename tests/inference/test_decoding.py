import numpy as np
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from keras_qa.inference.decoding import merge_windows, window_spans

WINDOW = st.tuples(st.integers(0, 2), st.integers(0, 4), st.integers(1, 7))  # its row, first token and length


def decode(logits, windows, longest, k, abstains=True):
    """Token n stands at code points [2n, 2n + 1)."""
    rows, firsts, lengths = (np.array(field, np.int32) for field in zip(*windows, strict=True))
    steps = np.arange(logits.shape[2] - 1, dtype=np.int32)
    starts, real = 2 * (firsts[:, None] + steps), steps < lengths[:, None]
    spans = window_spans(
        *logits.astype(np.float32), starts * real, (starts + 1) * real, longest, k, tf.constant(abstains)
    )
    return [field.numpy() for field in merge_windows(spans, rows, 3, k)]


@given(
    st.lists(WINDOW, min_size=1, max_size=5), st.integers(1, 5), st.integers(1, 6), st.booleans(), st.integers(0, 99)
)
def test_the_decoder_agrees_with_brute_force(windows, longest, k, abstains, seed):
    logits = np.random.default_rng(seed).normal(size=(2, len(windows), 8))
    best = [{}, {}, {}]
    for (row, first, length), start, end in zip(windows, *logits, strict=True):
        for i in range(length):
            for j in range(i, min(i + longest, length)):
                span, score = (2 * (first + i), 2 * (first + j) + 1), start[1 + i] + end[1 + j]
                best[row][span] = max(score - abstains * (start[0] + end[0]), best[row].get(span, -np.inf))

    for found, scores, starts, ends in zip(best, *decode(logits, windows, longest, k, abstains), strict=True):
        expected = sorted(found, key=found.get, reverse=True)[:k]
        assert list(zip(starts, ends, strict=True)) == expected + [(-1, -1)] * (k - len(expected))
        np.testing.assert_allclose(scores[: len(expected)], [found[span] for span in expected], atol=1e-5)


def test_a_span_never_lands_on_padding():
    logits = np.array([[[0, 1, 2, 99]], [[0, 1, 2, 99]]])
    _, starts, ends = decode(logits, [(0, 0, 2)], longest=5, k=1)
    assert (starts[0, 0], ends[0, 0]) == (2, 3)
