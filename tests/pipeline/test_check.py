import json
import subprocess
import sys

from tests.helpers import ROOT, refusal, shared, succeeds

TRAIN = """id,question,context,answer,answer_start,is_impossible
a,Who left?,Ana met Bo. Later Bo left.,Bo,17,
b,Who left?,Ana met Bo. Later Bo left.,Ana,0,
c,Who was met?,Ana met Bo. Later Bo left.,Bo,,
d,Who sang?,Ida rows.,,,true
e,Who won?,Ida rows.,Cy,,
e,Why?,Ida rows.,,,
"""


def test_it_counts_what_prepare_then_sees(tmp_path):
    (tmp_path / "1-train.csv").write_text(TRAIN)
    (tmp_path / "2-dev.csv").write_text("question,context,answer\nwho  SANG?,Ida rows.,Ida\n")
    report = json.loads(succeeds("check", tmp_path / "*.csv", "--json").stdout)
    train = report["files"][0]
    counts = {
        "questions": 6,
        "usable": 4,
        "unanswerable": 1,
        "repaired": 1,
        "chosen": 1,
        "conflicts": 1,
        "repeated_ids": 1,
    }
    assert {key: train[key] for key in counts} == counts and report["usable"] == 5
    assert train["skipped"]["answer not in its context"]["ids"] == ["e"]
    assert (report["overlap"][0]["contexts"], report["overlap"][0]["questions"]) == (1, 1)

    files = "--train", tmp_path / "1-*.csv", "--dev", tmp_path / "2-dev.csv"
    printed = succeeds("prepare", "--model", "bidaf", *files, "--out", tmp_path / "data").stdout
    assert "1 repaired, 2 skipped" in printed and "1 with no offset" in printed and "train: 4 questions" in printed


def test_a_file_whose_answers_are_mostly_elsewhere_is_refused(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text("question,context,answer\n" + "".join(f"Who?,Ida rows {n}.,Bo\n" for n in range(9)) + "Who?,Bo.,Bo")
    assert "9 of 10 answers" in refusal("check", path)
    assert "9 of 10 answers" in refusal("prepare", "--model", "bidaf", "--train", path, "--out", tmp_path / "data")


def test_a_real_export_is_repaired_without_tensorflow():
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "check", shared("covid-qa.json.gz")]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "1,380 of 1,380 questions are usable" in result.stdout and "234 with a wrong offset" in result.stdout
    assert "tensorflow" not in result.stderr
