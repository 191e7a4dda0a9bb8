"""From raw text, through a record, to the windows and slots that training sees."""

import functools

import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_qa.config.settings import WindowConfig
from keras_qa.data import records
from keras_qa.data.alignment import align
from keras_qa.data.encoding import RecordEncoder
from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.data.sampling import full_windows, short_windows
from keras_qa.text.tokenizers import build_tokenizer
from tests.vocabularies import ALL


@functools.cache
def parts(kind):
    tokenizer = build_tokenizer(ALL[kind])
    return RecordEncoder(tokenizer), tokenizer.COLUMNS


def parsed(context, golds, kind="words", asked="Who?"):
    """The question, as the second of a paragraph that is second in its pool."""
    encode, columns = parts(kind)
    other = Question("0", "What else is there?", ())
    target = align(Question("1", asked, golds), context).question
    encoded = encode([Paragraph("", "Other text. More.", (other,)), Paragraph("", context, (other, target))])
    return records.parse(tf.constant([entry.record for entry in encoded]), tf.constant([0, 1]), columns)


def shown(questions, windows):
    """The code point span of each of the question's windows, and of its label."""
    starts, ends = (questions.pairs.contexts.columns[name].numpy().tolist() for name in ("starts", "ends"))
    fields = (*windows, *windows.slots(questions.answer_begin, questions.answer_end))
    return [
        ((starts[begin], ends[end - 1]), (starts[begin + first - 1], ends[begin + last - 1]) if first else None)
        for row, begin, end, first, last in zip(*(field.numpy() for field in fields), strict=True)
        if row == 1
    ]


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize(
    ("context", "gold", "span"),
    [
        ("  Mira keeps bees in Tartu.", Gold("Tartu", 21), (21, 26)),
        ("The hall had a copper-lined roof.", Gold("copper", 15), (15, 21)),
        ("Oslo hosts the fair.", Gold("Oslo", 0), (0, 4)),
        ("The fair moved to Bergen", Gold("Bergen", 18), (18, 24)),
        ("Ana met Bo. Later Bo left.", Gold("Bo", 17), (18, 20)),
        ("🐝🐝 Zoë lives in Malmö.", Gold("Malmö", 16), (16, 21)),
        ("Ida   rows\n\n\nto\u00a0Visby.", Gold("Visby", 16), (16, 21)),
        ("Log\0 entry: Ida rows.", Gold("rows", 16), (16, 20)),
    ],
)
def test_the_label_is_the_answer(kind, context, gold, span):
    questions = parsed(context, (gold,), kind)
    assert [label for _, label in shown(questions, full_windows(questions, WindowConfig(), [0, 0]))] == [span]


def test_an_answer_inside_a_word_is_labelled_with_the_word():
    questions = parsed("A copperlined roof.", (Gold("copper", 2),))
    assert shown(questions, full_windows(questions, WindowConfig(), [0, 0])) == [((0, 19), (2, 13))]


def test_an_unanswerable_question_s_short_window_is_where_its_words_are():
    questions = parsed("Rain fell all day. Mira keeps bees here. The fair moved on.", (), asked="Who keeps wasps?")
    assert shown(questions, short_windows(questions, 6, WindowConfig(), [0, 0])) == [((19, 40), None)]


def test_a_long_context_trains_on_its_answer_and_a_few_other_windows():
    questions = parsed("Rain fell. " * 300 + "Ida rows.", (Gold("Ida", 3300),))
    draws = [shown(questions, full_windows(questions, WindowConfig(size=9, overlap=0), [n, 0])) for n in range(20)]
    assert all(draw[-1][1] == (3300, 3303) for draw in draws)
    assert 2 < sum(map(len, draws)) / 20 < 4


def test_an_answer_longer_than_a_window_is_never_labelled_as_no_answer():
    questions, config = parsed("a b c d e f", (Gold("a b c d e f", 0),)), WindowConfig(size=4, overlap=1)
    assert shown(questions, full_windows(questions, config, [0, 0])) == []
    assert shown(questions, short_windows(questions, 2, config, [0, 0])) == []


@settings(max_examples=30)
@given(lengths=st.lists(st.integers(1, 12), min_size=1, max_size=6), choose=st.data(), seed=st.integers(0, 99))
def test_every_window_at_the_answer_holds_all_of_it(lengths, choose, seed):
    context = " ".join("Xy " * length + "." for length in lengths)  # a word and its space are three characters
    starts = [offset for offset, char in enumerate(context) if char == "X"]
    first = choose.draw(st.integers(0, len(starts) - 1))
    start, end = starts[first], starts[choose.draw(st.integers(first, min(first + 2, len(starts) - 1)))] + 2
    questions, config = parsed(context, (Gold(context[start:end], start),)), WindowConfig(size=16, overlap=1)

    full = shown(questions, full_windows(questions, config, [seed, 0]))
    assert {label for (begin, stop), label in full if begin < end and start < stop} == {(start, end)}
    (((begin, stop), label),) = shown(questions, short_windows(questions, 10, config, [seed, 0]))
    assert label == (start, end)
    tokens = len(context[begin:stop].split())
    assert tokens == 16 or (context[stop - 1] == "." and context[:begin][-2:] in ("", ". "))
    assert tokens <= 10 or context[begin:stop].count(".") <= context[start:end].count(".") + 1
