import gzip
import json

import pytest

from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.data.sources import locate, read_paragraphs
from keras_qa.errors import UserError
from tests.helpers import question, write_squad


def document(**entry):
    return {"data": [{"title": "Bees", "paragraphs": [{"context": "Zoë has 12 hives.", "qas": [entry]}]}]}


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return list(read_paragraphs(locate(str(path))))


CLEAN = document(id="7", question="How many?", answers=[{"text": "12", "answer_start": 8}])
TEXT = json.dumps(CLEAN, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.json", CLEAN),
        ("packed.json.gz", gzip.compress(TEXT.encode())),
        ("marked.json", TEXT.encode("utf-8-sig")),
        ("wide.json", TEXT.encode("utf-16")),
        ("typed.json", document(id=7, question="How many?", answers=[{"text": 12, "answer_start": "8"}])),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, name, content):
    expected = Paragraph("Bees", "Zoë has 12 hives.", (Question("7", "How many?", (Gold("12", 8),)),))
    assert read(tmp_path / name, content) == [expected]


@pytest.mark.parametrize(
    ("label", "answers"),
    [
        ({"answers": []}, ()),
        ({"is_impossible": True, "plausible_answers": [{"text": "12", "answer_start": 8}]}, ()),
        ({}, None),
        ({"answers": [], "is_impossible": False}, None),
    ],
)
def test_no_answer_is_told_from_no_label(tmp_path, label, answers):
    assert read(tmp_path / "a.json", document(question="Why?", **label))[0].questions[0].answers == answers


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'{"data": [\n{,', "line 2, column 2"),
        ("a.json", TEXT.encode("latin-1"), "line 1: not UTF-8"),
        ("a.json.gz", gzip.compress(TEXT.encode())[:-9], "cannot be unpacked"),
        ("a.json", {}, 'top-level "data"'),
        ("a.json", {"data": []}, "no questions"),
        ("a.json", document(id="7"), r"data\[0\]: paragraphs\[0\].qas\[0\].question: Field required"),
        ("a.json", document(id="7", question="?", is_impossible=True, answers=[{"text": "12"}]), "question 7"),
    ],
)
def test_a_broken_file_is_named_with_the_place(tmp_path, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(tmp_path / name, content)


def test_articles_are_chosen_by_title(tmp_path):
    path = str(write_squad(tmp_path / "q.json", {f"{n}.": [question("Who?")] for n in range(3)}, titles="ABC"))
    assert [paragraph.title for paragraph in read_paragraphs(path, titles=["C", "A"])] == ["A", "C"]
    with pytest.raises(UserError, match="no article with the title 'D'"):
        list(read_paragraphs(path, titles=["A", "D"]))
