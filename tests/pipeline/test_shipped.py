"""The shipped model, as every command uses it when given none."""

import json
import os
import subprocess
import sys

import pytest

from keras_qa import Reader
from keras_qa.data.sources import read_labelled
from keras_qa.evaluation.scores import mark
from keras_qa.storage import Path
from serving import Client
from serving.server import Server
from tests.helpers import ROOT, SAMPLE, refusal, succeeds


@pytest.mark.parametrize("text", [("--context", "Mira keeps bees in Tartu."), ("bees.txt",)])
def test_ask_answers_offline_and_prints_nothing_else(tmp_path, text):
    (tmp_path / "bees.txt").write_text("Mira keeps bees in Tartu.")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    command = [sys.executable, "-m", "pipeline", "ask", "Who keeps bees?", *text]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True
    )
    assert (result.stdout.partition("  (")[0], result.stderr) == ("Mira", "")


def test_it_is_small_and_listed_with_its_scores():
    assert sum(file.stat().st_size for file in (ROOT / "keras_qa/shipped/minilm-squad2").iterdir()) <= 25e6
    first, *presets = json.loads(succeeds("models", "--json").stdout)
    assert first["name"] == "minilm-squad2" and first["scores"]["total"] == 6078
    assert {"bidaf", "qanet-xl", "minilm"} <= {row["name"] for row in presets}


def test_a_preset_is_listed_with_the_score_of_its_record_and_the_time_that_took():
    record = json.loads((ROOT / "benchmarks/results/bidaf.json").read_text())
    (line,) = (line for line in succeeds("models").stdout.splitlines() if line.startswith("bidaf "))
    assert f"/ {record['f1']:.1f} " in line and f" {round(record['training_seconds'] / 60)} min " in line


def test_it_answers_from_a_folder_of_the_sample_s_articles(tmp_path):
    for article in json.loads(SAMPLE.read_bytes())["data"]:
        (tmp_path / f"{article['title']}.md").write_text(
            "\n\n".join(p["context"] for p in article["paragraphs"]), "utf-8"
        )
    (tmp_path / "bees.txt").write_text("Notes\n\nMira keeps bees in Tartu.")
    reader = Reader.load()
    answer = reader.ask_documents("Who keeps bees in Tartu?", tmp_path)
    assert (answer.answer, answer.file, answer.line) == ("Mira", str(tmp_path / "bees.txt"), 3)
    assert reader.ask_documents("Who composed the national anthem of Peru?", tmp_path).answer == ""


def test_an_export_keeps_its_precision_target(tmp_path):
    sample, path = read_labelled(str(SAMPLE)), tmp_path / "harder.jsonl"
    with path.open("w") as file:  # the sample is too easy, so the less sure answers are made wrong
        for (asked, context), answer in zip(
            sample, Reader.load().ask_many((q.text, c) for q, c in sample), strict=True
        ):
            gold = [answer.answer if answer.confidence > 0.8 else context] if answer.answer else []
            print(json.dumps({"question": asked.text, "context": context, "answers": gold}), file=file)
    command = "export", "--out", tmp_path, "--calibrate", path, "--precision"
    assert "precision of 0.999" in refusal(*command, 0.999)
    assert "95% intervals" in succeeds(*command, 0.85).stderr
    examples = read_labelled(str(path))
    with Server(Path(tmp_path)).in_background() as url, Client(url) as client:
        answers = client.ask_many((question.text, context) for question, context in examples)
        given = [(answer, example.question) for answer, example in zip(answers, examples, strict=True) if answer.answer]
    least = json.loads((tmp_path / "1/assets.extra/keras_qa.json").read_text())["calibration"]["min_confidence"]
    assert min(answer.confidence for answer, _ in given) >= least > 0
    assert sum(mark(question, answer.answer).exact for answer, question in given) >= 0.85 * len(given)


@pytest.mark.parametrize("options", [("--precision", 0.9), ("--calibrate", SAMPLE, "--precision", 90)])
def test_a_precision_needs_data_and_is_a_share(tmp_path, options):
    assert "such as 0.9" in refusal("export", "--out", tmp_path, *options)
