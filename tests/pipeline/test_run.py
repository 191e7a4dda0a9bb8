from tests.helpers import SAMPLE, TINY, refusal, snapshot, succeeds


def test_run_redoes_only_what_changed_and_loses_nothing(tmp_path):
    out, command = tmp_path / "run", ["run", "--model", "bidaf-char", "--out", tmp_path / "run", *TINY, "--epochs", 1]
    first = succeeds(*command)
    assert "POST http://127.0.0.1:" in first.stdout and "Answer:" in first.stdout
    assert {path.name for path in out.iterdir()} == {".lock", "data", "model", "export"}
    before, first_model = snapshot(out), snapshot(out / "model")

    again = succeeds(*command)
    assert again.output.count("already") == 3
    assert snapshot(out) == before

    (tmp_path / "broken.json").write_text(SAMPLE.read_text()[:-9])
    assert "not valid JSON" in refusal(*command, "--train", tmp_path / "broken.json")
    assert snapshot(out) == before

    changed = succeeds(*command, "--set", "seed=1", "--force")
    assert "already prepared" in changed.stderr and "training.seed was 0 and is now 1" in changed.stderr
    assert (out / "export/2").exists() and "(version 2)" in changed.stdout
    assert [snapshot(folder) for folder in out.glob("history/model-*")] == [first_model]

    assert "already trained" in succeeds(*command).stderr
    assert snapshot(out / "model") == first_model
    assert "the model that it starts from" in refusal("run", "--model", out / "model", "--out", out)
    assert "--epoch." in refusal(*command, "--epoch", 2)


def test_an_unknown_recipe_gets_a_suggestion():
    assert "Did you mean 'squad'" in refusal("run", "sqaud")
