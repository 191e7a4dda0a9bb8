import json

import pytest

from keras_qa import Answer
from keras_qa.data.examples import Gold, Question
from keras_qa.evaluation.predictions import read_predictions, write_predictions
from keras_qa.evaluation.scores import mark, stored_summary
from keras_qa.storage import Path
from tests.helpers import question, refusal, shared, succeeds, write_squad


@pytest.mark.parametrize(
    ("gold", "prediction", "f1"),
    [
        ("The Pier.", "pier", 1),
        ("well-known pier", "well known pier", 0.4),
        ("1914–18", "1914-18", 0),
        ("red red boat", "red boat", 0.8),
        ("pier", "", 0),
    ],
)
def test_f1(gold, prediction, f1):
    result = mark(Question("1", "?", (Gold(gold, 0),)), prediction)
    assert (result.f1, result.exact) == (pytest.approx(f1), f1 == 1)


@pytest.mark.parametrize(
    ("name", "official"),
    [
        ("predictions-bert.json", [78.97335, 81.82636, 81.35415, 82.26010]),
        ("predictions-bidaf-elmo.json", [65.43271, 67.58551, 68.20780, 67.01389]),
    ],
)
def test_published_predictions_get_the_official_script_s_scores(name, official):
    result = succeeds("evaluate", "--input", shared("dev-v2.0.json"), "--predictions", shared(name), "--json")
    scores = json.loads(result.stdout)
    assert [scores[key] for key in ("exact", "f1", "HasAns_f1", "NoAns_f1")] == pytest.approx(official, abs=1e-5)


@pytest.fixture
def questions(tmp_path):
    asked = [question("a", "Ida", 0), question("b", "Ida", 0), question("c"), question("d")]
    return write_squad(tmp_path / "questions.json", {"Ida rows.": asked})


def test_missing_predictions_are_wrong_and_reported(questions, tmp_path):
    (tmp_path / "p.json").write_text('{"a": "Ida", "c": ""}')
    result = succeeds("evaluate", "--input", questions, "--predictions", tmp_path / "p.json", "--json")
    assert json.loads(result.stdout) == {
        "exact": 50,
        "f1": 50,
        "total": 4,
        "avna": 50,
        "missing": 2,
        "HasAns_exact": 50,
        "HasAns_f1": 50,
        "HasAns_total": 2,
        "NoAns_exact": 50,
        "NoAns_f1": 50,
        "NoAns_total": 2,
    }
    assert "2 of 4 questions have no prediction" in result.stderr


def test_predictions_for_other_questions_are_refused(questions, tmp_path):
    (tmp_path / "p.json").write_text('{"x": "Ida"}')
    assert "none of these questions" in refusal("evaluate", "--input", questions, "--predictions", tmp_path / "p.json")


def test_a_summary_says_when_f1_misleads():
    learned = {"f1": 60, "HasAns_f1": 40, "NoAns_f1": 80, "total": 100}
    assert len(stored_summary({"validation": learned}).splitlines()) == 1
    assert "that of abstaining" in stored_summary({"validation": learned | {"HasAns_f1": 3}})
    assert "abstaining" not in stored_summary({"validation": learned | {"HasAns_f1": 3, "NoAns_f1": 0}})
    assert "cannot show a gain" in stored_summary({"validation_before": learned | {"f1": 100}, "validation": learned})


def test_a_refused_row_is_not_a_right_abstention(questions, tmp_path):
    (tmp_path / "p.jsonl").write_text(
        '{"id": "c", "answer": "", "status": "context is empty"}\n{"id": "d", "answer": ""}'
    )
    result = succeeds("evaluate", "--input", questions, "--predictions", tmp_path / "p.jsonl", "--json")
    assert json.loads(result.stdout)["NoAns_exact"] == 50


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.json", '{"a": null}', "map each id"),
        ("p.jsonl", '{"id": "a", "answer": ""}\n\n{"id": "b"}', "line 3"),
        ("p.jsonl", '{"id": "a", "answer": ""}\n{"id": "a", "answer": "x"}', "'a' 2 times"),
    ],
)
def test_bad_predictions_are_refused(questions, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert message in refusal("evaluate", "--input", questions, "--predictions", tmp_path / name)


def test_an_unlabelled_question_cannot_be_scored(tmp_path):
    path = write_squad(tmp_path / "q.json", {"Ida rows.": [{"id": "q7", "question": "Who?"}]})
    assert "question q7: it has no label" in refusal("evaluate", "--input", path, "--predictions", path)


def test_a_cell_that_looks_like_a_formula_stays_text_and_reads_back(tmp_path):
    answers = {"=1+1": "=SUM(A1)", "b": "'=kept", "c": "-5 °C", "d": "'Tis", "e": "", "f": " @x"}
    path = Path(tmp_path / "p.csv")
    write_predictions(path, [(name, Answer(text, -1, -1, 1, 0, "ok")) for name, text in answers.items()])
    assert path.read_bytes().decode("utf-8-sig").splitlines()[1] == "'=1+1,'=SUM(A1),-1,-1,1,0,ok"
    assert {name: row.answer for name, row in read_predictions(path).items()} == answers
