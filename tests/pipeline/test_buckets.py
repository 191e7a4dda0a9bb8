"""`file://bucket/...` stands in for `gs://`: TensorFlow's file layer can open it, and Python's cannot."""

import csv
import gzip
import json

import pytest
from etils.epath import gpath, register

from keras_qa import UserError, locks
from keras_qa.storage import Path
from tests.helpers import SAMPLE, TINY, succeeds


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    monkeypatch.setitem(register._URI_PREFIXES_TO_CLS, "file://", gpath.PosixGPath)
    monkeypatch.setattr(gpath, "_URI_PREFIXES", ("file://",))
    monkeypatch.setattr(gpath, "_URI_SCHEMES", {"file"})
    monkeypatch.setitem(gpath._URI_MAP_ROOT, "file://", "/file/")
    monkeypatch.setitem(gpath._PREFIX_TO_BACKEND, "file", None)
    monkeypatch.setattr(locks, "RENEW_SECONDS", 0.1)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    yield f"file://bucket{tmp_path}"
    assert not list((tmp_path / "here").iterdir())


@pytest.mark.full
def test_data_runs_and_exports_live_in_a_bucket(bucket, tmp_path):
    (tmp_path / "train-1.json.gz").write_bytes(gzip.compress(SAMPLE.read_bytes()))
    command = "run", "--model", "bidaf", "--train", f"{bucket}/train-*", "--out", f"{bucket}/run", *TINY
    assert f"Exported {bucket}/run/export/1" in succeeds(*command, "--epochs", 0.2).stdout
    assert "already trained" in succeeds(*command, "--epochs", 0.2).stderr
    assert f"Exported {bucket}/run/export/2" in succeeds(*command, "--epochs", 0.3, "--force").stdout
    assert len(list(tmp_path.glob("run/history/model-*/model.json"))) == 1
    assert not list(tmp_path.rglob(".lock")) and not list(tmp_path.rglob("*.partial"))

    (tmp_path / "run/export/2/saved_model.pb").unlink()  # as if killed while publishing
    (tmp_path / "r.toml").write_text('train = "train-1.json.gz"')
    assert (
        f"Exported {bucket}/run/export/3" in succeeds(*command, "--epochs", 0.3, "--force", f"{bucket}/r.toml").stdout
    )

    (tmp_path / "asked.csv").write_text("question,context\nWho rows?,Ida rows.\n")
    succeeds("predict", "--model", f"{bucket}/run/model", "--input", f"{bucket}/asked.csv", "--out", f"{bucket}/a.csv")
    assert [row["status"] for row in csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())] == ["ok"]
    assert json.loads((tmp_path / "run/data/manifest.json").read_text())["files"]["train"] == [
        f"{bucket}/train-1.json.gz"
    ]


def test_a_live_run_keeps_others_out_and_a_dead_one_does_not(bucket, tmp_path):
    with locks.locked(Path(bucket)), pytest.raises(UserError, match="Another run"), locks.locked(Path(bucket)):
        pass
    (tmp_path / ".lock").write_text("left by a kill")
    with locks.locked(Path(bucket)):
        assert (tmp_path / ".lock").read_text() != "left by a kill"
