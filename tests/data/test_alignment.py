import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_qa.data.alignment import align
from keras_qa.data.examples import Gold, Question, examples_of
from keras_qa.data.sources import read_paragraphs
from tests.helpers import shared


@pytest.mark.parametrize(
    ("gold", "start", "repaired"),
    [(Gold("Bo", 17), 18, True), (Gold("Bo", 8), 8, False), (Gold(" Bo ", 17), 18, False), (Gold("Bo", -1), 8, True)],
)
def test_an_offset_moves_to_the_nearest_match(gold, start, repaired):
    aligned = align(Question("1", "Who left?", (gold,)), "Ana met Bo. Later Bo left.")
    assert (aligned.question.answers, aligned.repaired) == ((Gold("Bo", start),), repaired)


def test_a_wording_that_is_not_in_the_context_is_no_label_but_stays_gold():
    aligned = align(Question("1", "Who?", (Gold("Bob", 0), Gold("Bo", 0))), "Bo left.")
    assert aligned.question.answers == (Gold("Bo", 0), Gold("Bob", None))


@given(context=st.text("ab ", max_size=20), text=st.text("ab", min_size=1, max_size=3), given=st.integers(-3, 25))
def test_the_match_is_the_nearest_of_all(context, text, given):
    distances = [abs(start - given) for start in range(len(context)) if context.startswith(text, start)]
    aligned = align(Question("1", "Who?", (Gold(text, given),)), context)
    found = None if aligned.skipped else aligned.question.answers[0]
    assert (found and abs(found.start - given)) == min(distances, default=None)
    assert found is None or context.startswith(text, found.start)


def test_a_real_export_s_offsets_are_repaired():
    aligned = [align(*example) for example in examples_of(read_paragraphs(str(shared("covid-qa.json.gz"))))]
    assert (len(aligned), sum(a.repaired for a in aligned), any(a.skipped for a in aligned)) == (1380, 234, False)


@pytest.mark.parametrize(("asked", "start"), [("How many hives?", 17), ("How many goats does Bo own?", 35)])
def test_without_an_offset_the_whole_word_nearest_to_the_question_s_words_wins(asked, start):
    aligned = align(Question("1", asked, (Gold("12", None),)), "In 2012, Zoë had 12 hives. Bo owns 12 goats.")
    assert (aligned.question.answers, aligned.chosen, aligned.repaired) == ((Gold("12", start),), True, False)


def test_white_space_that_changed_in_copying_is_no_obstacle():
    aligned = align(Question("1", "Who?", (Gold("Ida Berg Lind", None),)), "So Ida\u00a0Berg\r\nLind rows.")
    assert aligned.question.answers == (Gold("Ida\u00a0Berg\r\nLind", 3),)


@pytest.mark.parametrize(
    ("typed", "context", "found"),
    [
        ("no", "Nobody knows.", None),
        ("12", "In 2012.", None),
        ("12", "It is 12km.", Gold("12", 6)),
        ("京", "他住在北京市", Gold("京", 4)),
        ("ida's boat", "So Ida’s boat.", Gold("Ida’s boat", 3)),
        ("Zoe\u0308", "So Zoë rows.", Gold("Zoë", 3)),
        ("Bo", "Boats, and bo.", Gold("bo", 11)),
    ],
)
def test_a_typed_answer_is_found_however_it_is_spelt_but_never_inside_a_word(typed, context, found):
    aligned = align(Question("1", "Who?", (Gold(typed, None),)), context)
    assert (None if aligned.skipped else aligned.question.answers[0]) == found
