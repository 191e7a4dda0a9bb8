import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_qa import Answer, Documents, UserError
from keras_qa.documents import files
from keras_qa.documents.answerer import Answerer
from keras_qa.documents.passages import LONGEST_CHARS, MERGED_CHARS, split_passages

FILLER = "Rain fell on the pier all morning. " * 25


class Finder(Answerer):
    """Answers with the first of its words that a text holds, at that word's no-answer probability."""

    def __init__(self, **words):
        self.words = words

    def ask_many(self, pairs):
        for _, text in pairs:
            found = [(word, text.index(word), p) for word, p in self.words.items() if word in text]
            yield next(
                (Answer(word, at, at + len(word), 1 - p, p, "ok") for word, at, p in found),
                Answer("", -1, -1, 0.99, 0.99, "ok"),
            )

    def _candidate_rows(self, pairs):
        return [{name: [value] for name, value in vars(answer).items()} for answer in self.ask_many(pairs)]


def test_an_answer_has_its_file_line_and_sentence(tmp_path):
    text = f"# Bees 🐝\r\n\r\n{FILLER}\r\n\r\nIt is spring. Mira keeps\r\nbees in Tartu. They hum."
    (tmp_path / "notes/.hidden").mkdir(parents=True)
    (tmp_path / "notes/bees.MD").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "notes/.hidden/old.md").write_text("Who keeps bees? Bo keeps bees.")
    (tmp_path / "notes/photo.png").write_bytes(b"\x89PNG")
    (tmp_path / "notes/rain.txt").write_text(f"{FILLER}\n\n" * 30)
    answer = Finder(Bo=0.001, Mira=0.05).ask_documents("Who keeps bees?", tmp_path / "notes")
    assert (answer.file, answer.line, answer.sentence) == (
        str(tmp_path / "notes/bees.MD"),
        5,
        "Mira keeps bees in Tartu.",
    )
    assert answer.answer == text[answer.start : answer.end] == "Mira" and answer.confidence > 0.8


def test_spans_from_all_files_are_ranked_on_one_scale():
    documents = Documents({"a": "Ida keeps bees.", "b": "Bo keeps bees.", "c": "Rain fell."})
    answer = Finder(Ida=0.2, Bo=0.1).ask_documents("Who keeps bees?", documents, top_k=5)
    first, second = answer.candidates
    assert (answer.file, first.answer, second.answer) == ("b", "Bo", "Ida")
    assert first.confidence / second.confidence == pytest.approx(9 / 4)
    assert first.confidence + second.confidence + answer.no_answer_probability < 1


def test_one_passage_keeps_the_model_s_answer_and_a_weak_one_among_many_does_not():
    finder, texts = Finder(Ida=0.55), {"a": "Ida rows."}
    alone = finder.ask_documents("Who?", Documents(texts))
    assert (alone.answer, alone.confidence, alone.no_answer_probability) == pytest.approx(("Ida", 0.45, 0.55))
    among = Finder(Ida=0.3).ask_documents("Who?", Documents(texts | dict.fromkeys("bcdefg", "Bo rows.")))
    assert (among.answer, among.start, among.file) == ("", -1, None)


def test_a_weak_passage_does_not_answer_for_the_likeliest_one_that_abstained():
    class Unsure(Finder):
        def ask_many(self, pairs):
            return (Answer("", -1, -1, 0.02, 0.02, "ok") if a.answer == "Ida" else a for a in super().ask_many(pairs))

    assert Unsure(Ida=0.02, Bo=0.3).ask_documents("Who?", Documents({"a": "Ida rows.", "b": "Bo rows."})).answer == ""


def test_passages_that_agree_are_one_candidate_and_no_less_sure():
    documents = Documents(dict.fromkeys("abcd", "# People\n- Bo sings\n- Ida rows\n- Cy runs"))
    answer = Finder(Ida=0.05).ask_documents("Who rows?", documents, top_k=5)
    assert (answer.confidence, len(answer.candidates), answer.sentence) == (pytest.approx(0.95), 1, "- Ida rows")


@given(
    st.lists(st.sampled_from(["Ida rows. ", "\n\n", "\r\n \r\n", "é" * 3000, "word " * 700, FILLER, " "]), max_size=12)
)
def test_passages_are_bounded_and_lose_no_text(parts):
    document = "".join(parts)
    passages = split_passages("f", document)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(document.split())
    assert all(len(passage.text) <= LONGEST_CHARS + MERGED_CHARS for passage in passages)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Zoë".encode("latin-1"), "not UTF-8"),
        ("Ida".encode("utf-16-le"), "not UTF-8"),
        (b" \n", "no text"),
        (b"x" * 99, "limit"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(files, "MAX_BYTES", 50)
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        Documents.read(tmp_path)
