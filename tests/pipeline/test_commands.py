import dataclasses
import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.helpers import ROOT, SAMPLE, refusal, succeeds, write_squad

MODULES = [
    "pipeline",
    "beam_jobs.prepare",
    *(f"keras_qa.{name}" for name in ("train", "predict", "evaluate", "export")),
]


@pytest.mark.parametrize("module", MODULES)
def test_help_loads_nothing_heavy(module):
    command = [sys.executable, "-X", "importtime", "-m", module, "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "Usage:" in result.stdout
    assert "typer" in imported and not imported & {"tensorflow", "keras", "apache_beam", "numpy"}


def test_the_version_is_the_project_s():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert succeeds("--version").stdout == f"keras-qa {project['version']}\n"


def test_a_model_and_both_files_of_its_predictions_score_the_same(model, tmp_path):
    def scores(*options):
        return json.loads(succeeds("evaluate", "--input", SAMPLE, "--json", *options).stdout)

    direct = scores("--model", model)
    nll, ece = direct.pop("nll"), direct.pop("ece")
    assert nll > 0 and 0 < ece < 1
    for name, extra in (("p.json", {}), ("p.jsonl", {"ece": pytest.approx(ece)})):
        (tmp_path / name).write_text('{"skerrow-001": "an earlier answer"}' * (name == "p.json"))
        succeeds("predict", "--model", model, "--input", SAMPLE, "--out", tmp_path / name)
        assert scores("--predictions", tmp_path / name) == direct | extra
    rows = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    assert [row["id"] for row in rows] == [f"skerrow-{n:03d}" for n in range(1, 201)]
    assert list(rows[0]) == ["id", "answer", "start", "end", "confidence", "no_answer_probability", "status"]
    assert {path.name for path in tmp_path.iterdir()} == {"p.json", "p.jsonl"}


def test_a_record_has_the_scores_and_what_it_took_to_reach_them(model, data, tmp_path):
    path = tmp_path / "new" / "r.json"

    def recorded(*models):
        options = [word for name in models for word in ("--model", name)]
        printed = succeeds("evaluate", "--input", SAMPLE, *options, "--json", "--record", path).stdout
        text = path.read_text()
        assert "/tmp" not in text and json.loads(text)["f1"] == pytest.approx(json.loads(printed)["f1"], abs=1e-3)
        return json.loads(text)

    model = shutil.copytree(model, tmp_path / model.name)
    (model / "tensorboard" / "events.0").write_bytes(next((model / "tensorboard").iterdir()).read_bytes()[:-7])
    one, spent = recorded(model), json.loads((model / "run.json").read_text())["finished"]
    assert one["command"].startswith(f"keras-qa train --model bidaf-char --data {data.name} --out {model.name} ")
    assert "--set learning_rate=0.02" in one["command"] and "core" in one["hardware"] and one["commit"]
    assert (one["seed"], one["questions_seen"]) == (0, spent["windows"]) and one["latency_ms"] > 0
    assert len(one["curve"]["validation/F1"]) == 4 and str(spent["step"]) in one["curve"]["validation/F1"]
    assert one["evaluation"]["command"] == f"keras-qa evaluate --model ./{model.name} --input {SAMPLE.name}"
    vote = recorded(model, model)
    assert vote["questions_seen"] == 2 * spent["windows"] and vote["members"][0]["command"] == one["command"]
    assert [member["model"] for member in vote["members"]] == [f"./{model.name}"] * 2


def test_a_vote_is_named_as_one_beside_each_model_s_own_score(model, tmp_path):
    other = shutil.copytree(model, tmp_path / "other")
    lines = succeeds("evaluate", "--input", SAMPLE, "--model", model, "--model", other).stdout.splitlines()
    assert [line.split("  EM ")[0].strip() for line in lines[:3]] == [str(model), str(other), "their vote"]


def test_a_model_is_not_calibrated_on_its_training_file(model, tmp_path):
    renamed = shutil.copy(SAMPLE, tmp_path / "held-out.json")
    assert "was trained on" in refusal("export", "--model", model, "--calibrate", renamed, "--out", tmp_path / "export")
    assert not (tmp_path / "export").exists()


def test_a_record_never_overwrites_the_questions(model, tmp_path):
    path = shutil.copy(SAMPLE, tmp_path / "q.json")
    assert "not a record" in refusal("evaluate", "--model", model, "--input", path, "--record", path)
    page = tmp_path / "both.html"
    assert "must end in .json" in refusal("evaluate", "--input", path, "--record", page, "--report", page)


def test_predict_needs_no_labels_and_reports_refused_rows(model, tmp_path):
    path = write_squad(tmp_path / "q.json", {"Ida rows.": [{"question": "Who?"}], "": [{"question": "Who?"}]})
    result = succeeds("predict", "--model", model, "--input", path, "--out", tmp_path / "p.jsonl")
    assert "1 refused: context is empty" in result.stderr
    assert len((tmp_path / "p.jsonl").read_text().splitlines()) == 2


def test_predict_never_overwrites_the_questions(model, tmp_path):
    path = shutil.copy(SAMPLE, tmp_path / "q.json")
    assert "not a file of predictions" in refusal("predict", "--model", model, "--input", path, "--out", path)
    assert path.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"name": "mine"}'), ("a.jsonl", '{"id": "1", "question": "Who?", "answer": "Ida"}')]
)
def test_predict_never_overwrites_a_file_that_only_looks_like_its_own(model, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    command = "predict", "--model", model, "--input", SAMPLE, "--out", tmp_path / name
    assert "not a file of predictions" in refusal(*command)


def test_ask(model, reader):
    question, context = "Who keeps bees?", "Mira keeps bees in Tartu."
    printed = json.loads(
        succeeds("ask", question, "--context", context, "--model", model, "--top-k", 3, "--json").stdout
    )
    assert len(printed.pop("candidates")) == 3
    assert printed == dataclasses.asdict(reader.ask(question, context))


def test_a_file_in_the_wrong_place_is_explained():
    assert "leave out --context" in refusal("ask", "Who?", "--context", SAMPLE)
    assert "write --train" in refusal("run", SAMPLE)


def test_a_model_that_cannot_answer_is_explained(tmp_path):
    ask = "ask", "Who?", "--context", "Ida rows.", "--model"
    assert "Train it" in refusal(*ask, "bidaf")
    assert "Did you mean 'bidaf-char'" in refusal(*ask, "bidaf_char")
    assert "not a model folder" in refusal(*ask, tmp_path)
