from collections import Counter

import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from beam_jobs.vocabulary import _count_chunks, _count_words
from keras_qa.data.examples import Paragraph
from keras_qa.text.tokens import without_nul
from keras_qa.text.words import split_words

PARTS = [" ", " ", "\n", "\0", "\u00a0", "a", "B", "1", "2.5", ",", ".", "'s", "’", "\u0301", "蜂", "蜂が好き" * 12]


@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), min_size=1, max_size=4))
def test_counting_by_chunks_counts_the_tokenizer_s_words(texts):
    words = split_words(without_nul(tf.constant(texts)))[0].values.numpy()
    paragraphs = [Paragraph("", text, ()) for text in texts]
    assert _count_words(_count_chunks(paragraphs)) == Counter(map(bytes.decode, words))
