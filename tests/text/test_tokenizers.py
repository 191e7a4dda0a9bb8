import functools

import pytest
import tensorflow as tf
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.text.vocabulary import UNKNOWN_WORD
from keras_qa.text.windows import Pairs, slide
from tests.vocabularies import ALL, BPE, WORDPIECE, WORDS

AWKWARD = st.text(st.sampled_from(list("aabehst'.,1A \n\t\u00a0öΣ🐝蜂")), max_size=30)


@functools.cache
def tokenizer(kind):
    return build_tokenizer(ALL[kind])


@functools.cache
def traced(kind):
    return tf.function(tokenizer(kind).__call__, input_signature=[tf.TensorSpec([None], tf.string)])


def tokenize(kind, texts):
    """Each text's tokens, as (id, start, end)."""
    tokens = traced(kind)(texts)
    flat = list(zip(*(tokens.columns[name].numpy().tolist() for name in ("ids", "starts", "ends")), strict=True))
    return [flat[begin:end] for begin, end in zip(tokens.splits[:-1].numpy(), tokens.splits[1:].numpy(), strict=True)]


def inputs(kind, question, context, question_size=50):
    pairs = Pairs(traced(kind)(question), traced(kind)(context), tf.range(len(question)), tf.range(len(context)))
    windows = slide(*pairs.contexts.bounds(pairs.context_rows), size=50, overlap=0)
    return {name: v.numpy().tolist() for name, v in pairs.batch(windows, tokenizer(kind), question_size)[0].items()}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Log\0 entry: Ida rows.", ["Log", "entry", ":", "Ida", "rows", "."]),
        ("🐝🐝 Zoe\u0308's copper-lined 3,100.5", ["🐝", "🐝", "Zoe\u0308", "'s", "copper", "-", "lined", "3,100.5"]),
        ("Ida   rows\n\n\nto\u00a0Visby.", ["Ida", "rows", "to", "Visby", "."]),
        ("米拉养蜂", ["米", "拉", "养", "蜂"]),
    ],
)
def test_words(text, words):
    assert [text[start:end] for _, start, end in tokenize("words", [text])[0]] == words


def test_a_word_is_looked_up_as_written_and_then_in_lower_case():
    ids = [token[0] for token in tokenize("words", ["Bergen BERGEN Tartu"])[0]]
    assert ids == [WORDS.tokens.index("Bergen"), WORDS.tokens.index("bergen"), UNKNOWN_WORD]


def test_match_features_work_outside_the_vocabulary():
    features = inputs("words", ["Zorbling quux Vex"], ["Vex QUUX zorblers 9th other"])["context_features"][0]
    assert features == [[1, 1, 1, 1, 0], [0, 1, 1, 1, 0], [0, 0, 1, 0, 0], [0, 0, 0, 0, 1], [0, 0, 0, 0, 0]]


def test_an_overlong_question_keeps_both_ends():
    words = inputs("words", ["who keeps the fair in rain ?"], ["bees"], question_size=4)["question_words"][0]
    assert [WORDS.tokens[word] for word in words] == ["who", "keeps", "rain", "?"]


def test_pieces_are_packed_with_padding_last():
    packed = inputs("wordpiece", ["who", "who keeps bees"], ["the fair", "rain"])
    assert [WORDPIECE.tokens[n] for n in packed["piece_ids"][0]] == [
        *("[CLS]", "who", "[SEP]", "the", "fair", "[SEP]", "[PAD]")
    ]
    assert packed["piece_mask"] == [[1] * 6 + [0], [1] * 7]
    assert packed["segment_ids"][1] == [0] * 5 + [1] * 2
    assert packed["context_positions"] == [[3, 4], [5, 0]]


@pytest.mark.parametrize("kind", ALL)
@given(texts=st.lists(st.text(max_size=30) | AWKWARD, min_size=1, max_size=4))
@example(texts=["", "a" * 300, " ", "\0a"])
def test_offsets_are_ordered_and_miss_no_letter(kind, texts):
    together = tokenize(kind, texts)
    for text, tokens in zip(texts, together, strict=True):
        assert tokens == tokenize(kind, [text])[0]
        starts, ends = [token[1] for token in tokens], [token[2] for token in tokens]
        assert starts == sorted(starts) and ends == sorted(ends)
        assert all(0 <= start <= end <= len(text) for _, start, end in tokens)
        covered = {offset for _, start, end in tokens for offset in range(start, end)}
        assert covered >= {offset for offset, char in enumerate(text) if char.isascii() and char.isalnum()}


@given(text=AWKWARD)
@example(text="aaaaa  the\n\n\nbee's\n\n")
def test_byte_pairs_agree_with_the_reference_library(text):
    reference = tokenizers.ByteLevelBPETokenizer({token: n for n, token in enumerate(BPE.tokens)}, BPE.merges)
    assert [token[0] for token in tokenize("bpe", [text])[0]] == reference.encode(text).ids


@given(text=AWKWARD)
def test_word_pieces_agree_with_the_reference_library(text):
    reference = tokenizers.BertWordPieceTokenizer({token: n for n, token in enumerate(WORDPIECE.tokens)})
    expected = reference.encode(text, add_special_tokens=False)
    assert tokenize("wordpiece", [text])[0] == [
        (n, *span) for n, span in zip(expected.ids, expected.offsets, strict=True)
    ]
