import itertools

import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from keras_qa.text.windows import slide


def test_only_a_window_that_holds_the_whole_answer_has_its_span():
    windows = slide(tf.constant([0]), tf.constant([7]), size=4, overlap=2)  # a b c Rui Costa d e
    start, end = windows.slots(tf.constant([3]), tf.constant([5]))
    assert windows.begin.numpy().tolist() == [0, 2, 4]
    assert (start.numpy().tolist(), end.numpy().tolist()) == ([0, 2, 0], [0, 3, 0])


@given(lengths=st.lists(st.integers(0, 40), min_size=1, max_size=4), step=st.integers(1, 9), overlap=st.integers(0, 9))
def test_windows_cover_every_token_with_none_to_spare(lengths, step, overlap):
    bounds, size = [0, *itertools.accumulate(lengths)], step + overlap
    windows = slide(tf.constant(bounds[:-1]), tf.constant(bounds[1:]), size, overlap)
    cut = list(zip(*(field.numpy().tolist() for field in windows), strict=True))
    for row, (first, last) in enumerate(itertools.pairwise(bounds)):
        own = [(begin, end) for owner, begin, end in cut if owner == row]
        assert {position for begin, end in own for position in range(begin, end)} == set(range(first, last))
        assert all(0 < end - begin <= size for begin, end in own)
        assert all(a[1] - b[0] == overlap and a[1] < b[1] for a, b in itertools.pairwise(own))
