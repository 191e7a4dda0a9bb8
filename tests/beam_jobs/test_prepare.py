import gzip
import json
import shutil

import pytest

from beam_jobs.holdout import stable_hash
from beam_jobs.job import run_job
from beam_jobs.plan import plan_job
from keras_qa import locks
from keras_qa.config.recipe import Recipe
from keras_qa.data.examples import Gold
from keras_qa.data.manifest import PreparedData
from keras_qa.data.records import read_records
from keras_qa.inference.sources import find_model
from keras_qa.storage import Path
from tests.helpers import ROOT, SAMPLE, disk_full_past, question, refusal, snapshot, succeeds, write_squad

PREPARE = "prepare", "--model", "bidaf"


def paragraphs(folder, split):
    return list(read_records(PreparedData.open(Path(folder)).shards(split)))


@pytest.fixture
def dev(tmp_path):
    return write_squad(tmp_path / "dev.json", {"Zorb naps.": [question("Who naps?", "Zorb", 0)]})


def test_every_question_is_written_or_counted(tmp_path, dev):
    context = "  Ana met Bo. Later Bo left.\u200b"
    asked = [
        question("Who left?", "Bo", 19),
        question("Who sang?"),
        question("Who won?", "Cy", 0, id="absent"),
        question(" ", "Ana", 2, id="blank"),
        question("word " * 500, id="long"),
        question("What?", "\u200b", 28, id="invisible"),
        question("Who\ud800?", id="broken"),
        {"id": "open", "question": "Why?"},
    ]
    train = write_squad(tmp_path / "train.json", {context: asked, " \n": [question("Where?", id="nothing")]})
    result = succeeds(*PREPARE, "--train", train, "--dev", dev, "--out", tmp_path / "data")

    manifest = PreparedData.open(Path(tmp_path / "data")).manifest
    assert manifest.skipped == {
        "answer not in its context": ["absent"],
        "empty question": ["blank"],
        "question too long": ["long"],
        "answer has no visible text": ["invisible"],
        "not valid Unicode": ["broken"],
        "not labelled": ["open"],
        "empty context": ["nothing"],
    }
    assert manifest.counters["written"] == 3
    assert "Read 10 questions: 1 repaired, 7 skipped" in result.stdout
    (paragraph,) = paragraphs(tmp_path / "data", "train")
    assert paragraph.context == context
    assert [asked.answers for asked in paragraph.questions] == [(Gold("Bo", 20),), ()]


def test_the_vocabulary_is_the_training_words_and_the_frequent_ones(tmp_path, dev):
    train = write_squad(tmp_path / "train.json", {"Mira keeps Bees.": [question("Who?", "Mira", 0)]})
    (tmp_path / "v.txt").write_text("the 1 1\nzorb 2 2\nbees 3 3\nMira 4 4\n")
    options = "--vectors", tmp_path / "v.txt", "--set", "frequent_vectors=1"
    succeeds(*PREPARE, "--train", train, "--dev", dev, "--out", tmp_path / "data", *options)
    data = PreparedData.open(Path(tmp_path / "data"))
    assert data.vocabulary.tokens[2:] == ["the", "bees", "Mira"]
    assert data.vectors()[:, 0].tolist() == [0, 0, 1, 3, 4]


def test_held_out_sets_share_no_document_and_do_not_depend_on_order(data, tmp_path):
    titles = {split: {p.title for p in paragraphs(data, split)} for split in ("train", "dev", "test")}
    assert sum(map(len, titles.values())) == len(set().union(*titles.values())) == 25
    assert max(map(stable_hash, titles["dev"])) < min(map(stable_hash, titles["train"]))

    articles = json.loads(SAMPLE.read_bytes())["data"][::-1]
    (tmp_path / "a.json").write_text(json.dumps({"data": articles[:9]}))
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(json.dumps({"data": articles[9:]}).encode()))
    succeeds(*PREPARE, "--train", tmp_path / "a.json", tmp_path / "b.json.gz", "--out", tmp_path / "data")
    again, first = snapshot(tmp_path / "data"), snapshot(data)
    assert again.pop("manifest.json") != first.pop("manifest.json")
    assert again == first


def test_three_paragraphs_under_one_title_fill_all_three_sets(tmp_path):
    train = write_squad(tmp_path / "t.json", {f"Text {n}.": [question(f"{n}?")] for n in range(3)}, titles="AAA")
    succeeds(*PREPARE, "--train", train, "--out", tmp_path / "data")
    assert [len(paragraphs(tmp_path / "data", split)) for split in ("train", "dev", "test")] == [1, 1, 1]


def test_a_recipe_s_titles_choose_the_validation_articles(tmp_path):
    dev = write_squad(tmp_path / "dev.json", {f"Text {n}.": [question(f"{n}?")] for n in range(3)}, titles="ABC")
    source, files = find_model("bidaf"), Recipe(train=[str(SAMPLE)], dev=str(dev), dev_titles=["C", "A"])
    run_job(plan_job(source, source.info.settings, files), Path(tmp_path / "data"))
    assert sorted(paragraph.title for paragraph in paragraphs(tmp_path / "data", "dev")) == ["A", "C"]


def test_one_paragraph_cannot_be_split(tmp_path, dev):
    assert "Give --dev" in refusal(*PREPARE, "--train", dev, "--out", tmp_path / "data")


def test_a_repeat_does_nothing_and_other_inputs_are_refused(data, tmp_path, dev):
    before = snapshot(data)
    moved = shutil.copy(SAMPLE, tmp_path / "moved.json")
    assert "already prepared" in succeeds(*PREPARE, "--train", moved, "--out", data).stderr
    assert "dev was null" in refusal(*PREPARE, "--train", SAMPLE, "--dev", dev, "--out", data)
    assert "min_count was 2 and is now 1" in refusal(*PREPARE, "--train", SAMPLE, "--set", "min_count=1", "--out", data)
    assert snapshot(data) == before


def test_a_failed_job_leaves_nothing(tmp_path, dev):
    (tmp_path / "v.txt").write_text(". . . 0.1 0.2\npier 0.3\n")
    out = tmp_path / "data"
    message = refusal(*PREPARE, "--train", SAMPLE, "--dev", dev, "--vectors", tmp_path / "v.txt", "--out", out)
    assert message == f"Error: {tmp_path}/v.txt, line 2: expected a word and 2 numbers, and found 1."
    assert snapshot(out) == {}
    assert "no finished data" in refusal("train", "--model", "bidaf", "--data", out, "--out", tmp_path / "model")


def test_a_full_disk_is_a_plain_error_and_leaves_nothing(tmp_path):
    with disk_full_past(30_000):
        assert "File too large" in refusal(*PREPARE, "--train", SAMPLE, "--out", tmp_path)
    assert snapshot(tmp_path) == {}


def test_vectors_of_other_words_are_refused(tmp_path):
    (tmp_path / "v.txt").write_text("zzyzx 1 2\n")
    options = "--vectors", tmp_path / "v.txt", "--out", tmp_path / "data"
    assert "no vector for any" in refusal(*PREPARE, "--train", SAMPLE, *options)


def test_mistakes_on_the_command_line(tmp_path):
    command = *PREPARE, "--out", tmp_path, "--train", SAMPLE
    assert "the same data" in refusal(*command, "--dev", SAMPLE)
    assert "gone.json does not exist" in refusal(*command, "--dev", "gone.json")
    assert "--vectorz" in refusal(*command, "--vectorz", "glove.txt")
    assert "Unexpected argument 'b.json'" in refusal(*command, "--dev", ROOT / "README.md", "b.json")
    assert "cannot use that --runner" in refusal(*command, "--runner=Nowhere")
    with locks.locked(Path(tmp_path)):
        assert "Another run is writing" in refusal(*command)
