import dataclasses
import json
import shutil

import pytest
import tensorflow as tf

from keras_qa import UserError
from keras_qa.answer import MAX_CONTEXT_CHARS
from keras_qa.data.examples import examples_of
from keras_qa.data.sources import read_paragraphs
from keras_qa.exporting import self_check
from keras_qa.exporting.served import ServedModel
from keras_qa.inference.calibration import Calibration
from keras_qa.storage import Path
from tests.helpers import SAMPLE, disk_full_past, refusal, snapshot, succeeds


@pytest.fixture(scope="module")
def served(export):
    return ServedModel(Path(export / "1"))


@pytest.fixture
def retrained(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "retrained")
    info = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(info | {"longest_answer": 3}))
    return folder


def test_the_export_answers_as_the_model_does(served, reader):
    pairs = [(question.text, context) for question, context in examples_of(read_paragraphs(str(SAMPLE)))]
    columns = {"question": [q.encode() for q, _ in pairs], "context": [c.encode() for _, c in pairs]}
    outputs = served.predict("serving_default", columns)
    assert any(outputs["answer"])
    for row, answer in enumerate(reader.ask_many(pairs)):
        assert {name: column[row] for name, column in outputs.items()} == pytest.approx(dataclasses.asdict(answer))


def test_the_limits_count_characters_and_refuse_one_row(served):
    contexts = [("é" * MAX_CONTEXT_CHARS).encode(), b"e" * (MAX_CONTEXT_CHARS + 1), b"caf\xe9", b"Ida rows."]
    outputs = served.predict("candidates", {"question": [b"Who?"] * 4, "context": contexts})
    assert outputs["status"] == ["ok", "context is longer than 200000 characters", "context is not valid UTF-8", "ok"]
    assert [sum(start >= 0 for start in row) for row in outputs["start"]] == [1, 0, 0, 6]


def test_columns_of_different_lengths_fail(served):
    with pytest.raises(tf.errors.InvalidArgumentError, match="same number of rows"):
        served.predict("serving_default", {"question": [b"Who?"], "context": [b"a", b"b"]})


def test_a_repeat_does_nothing_and_a_deleted_number_is_not_used_again(model, retrained, export, tmp_path):
    out = shutil.copytree(export, tmp_path / "export")
    assert succeeds("export", "--model", model, "--out", out).stdout.strip() == str(out / "1")
    assert snapshot(out) == snapshot(export)
    shutil.rmtree(out / "1")
    assert succeeds("export", "--model", retrained, "--out", out).stdout.strip() == str(out / "2")


def test_an_export_with_a_foreign_op_is_not_published(retrained, export, tmp_path, monkeypatch):
    out = shutil.copytree(export, tmp_path / "export")
    monkeypatch.setattr(self_check, "ALLOWED_OPS", self_check.ALLOWED_OPS - {"TopKV2"})
    assert "may not run: TopKV2" in refusal("export", "--model", retrained, "--out", out)
    assert snapshot(out) == snapshot(export)


def test_a_full_disk_keeps_the_published_versions(retrained, export, tmp_path):
    out = shutil.copytree(export, tmp_path / "export")
    with disk_full_past(10_000):
        assert "File too large" in refusal("export", "--model", retrained, "--out", out)
    assert snapshot(out) == snapshot(export)


def test_the_self_check_notices_other_answers(export, reader, monkeypatch):
    monkeypatch.setattr(reader, "calibration", Calibration(abstains=False))
    with pytest.raises(UserError, match="and the model's is"):
        self_check.check_export(Path(export / "1"), reader)
