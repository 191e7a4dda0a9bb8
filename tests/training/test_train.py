import json
import shutil
import signal
import time
from types import SimpleNamespace

import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from keras_qa import Reader, locks, storage
from keras_qa.training import loop
from tests.helpers import (
    SAMPLE,
    TINY,
    at_step,
    cli,
    disk_full_past,
    question,
    refusal,
    snapshot,
    start,
    succeeds,
    write_squad,
)


def read(folder, name="model.json"):
    return json.loads((folder / name).read_text())


def test_tensorboard_has_the_curves_and_the_folder_the_best_weights(model):
    events = EventAccumulator(str(model / "tensorboard"), {"tensors": 0}).Reload()
    assert set(events.Tags()["tensors"]) == {
        *("train/loss", "train/learning_rate", "validation/samples"),
        *("validation/NLL", "validation/EM", "validation/F1", "validation/AvNA"),
    }
    f1 = [tf.make_ndarray(event.tensor_proto).item() for event in events.Tensors("validation/F1")]
    assert len(f1) == 4
    assert read(model)["scores"]["validation"]["f1"] == pytest.approx(max(f1))
    assert read(model)["calibration"]["fitted"] and "test" in read(model)["scores"]


def test_every_kind_of_interruption_ends_with_the_weights_of_an_uninterrupted_run(training, model, tmp_path):
    command, checkpoint = [*training, "--out", tmp_path], tmp_path / "checkpoint.safetensors"
    with start(*command, "--set", "checkpoint_minutes=0.0001") as process:
        while not checkpoint.exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        process.kill()

    for number, sent in ((25, signal.SIGTERM), (45, signal.SIGINT)):  # on short windows, and on full ones
        with at_step(number, lambda sent=sent: signal.raise_signal(sent)):
            result = cli(*command)
        assert result.exit_code == 128 + sent
        assert "Resuming at step" in result.stderr and f"Stopped at step {number + 1}" in result.stderr

    before = checkpoint.read_bytes(), read(tmp_path)
    with at_step(46, lambda: float("nan")):
        assert "diverged at step 47" in refusal(*command)
    with disk_full_past(len(before[0]) // 8):
        assert "File too large" in refusal(*command)
    assert (checkpoint.read_bytes(), read(tmp_path)) == before
    assert not list(tmp_path.glob(".*partial"))

    succeeds(*command)
    assert read(tmp_path) == read(model)
    assert read(tmp_path, "run.json")["finished"]["step"] == read(model, "run.json")["finished"]["step"]


def test_minutes_count_across_resumes(data, tmp_path):
    command = "train", "--model", "bidaf", "--data", data, *TINY, "--out", tmp_path, "--minutes", 60
    clock, real = [0], time.monotonic

    def pass_time(minutes, then_stop):
        clock[0] += 60 * minutes
        if then_stop:
            signal.raise_signal(signal.SIGTERM)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: real() + clock[0]))  # and no server's clock
        with at_step(2, lambda: pass_time(45, then_stop=True)):
            assert cli(*command).exit_code == 143
        with at_step(5, lambda: pass_time(15, then_stop=False)):
            assert "75% done" in succeeds(*command).stderr
    finished = read(tmp_path, "run.json")["finished"]
    assert (finished["step"], finished["short"]) == (6, False)


def test_a_rate_that_explodes_stops_the_run_and_leaves_no_model(training, tmp_path):
    assert "not finite" in refusal(*training, "--set", "learning_rate=1e38", "--out", tmp_path)
    assert not (tmp_path / "model.json").exists()


def test_a_repeat_does_nothing_and_a_different_run_is_refused(training, data, model, tmp_path):
    before, command = snapshot(model), [*training, "--out", model]
    assert "already trained" in succeeds(*command).stderr
    assert "training.seed was 0 and is now 1" in refusal(*command, "--set", "seed=1")
    with locks.locked(storage.Path(model)):
        assert "Another run is writing" in refusal(*command)

    other = write_squad(tmp_path / "dev.json", {"Ida rows.": [question("Who?", "Ida", 0)]})
    succeeds("prepare", "--model", "bidaf", "--train", SAMPLE, "--dev", other, "--out", tmp_path / "data")
    assert "data.dev was null" in refusal(*command, "--data", tmp_path / "data")
    assert snapshot(model) == before


def test_data_that_does_not_match_is_refused(training, data, model, tmp_path):
    succeeds("prepare", "--model", "bidaf", "--train", SAMPLE, "--set", "min_count=9", "--out", tmp_path / "few")
    assert "another tokenizer" in refusal(
        "train", "--model", model, "--data", tmp_path / "few", "--out", tmp_path / "a"
    )
    assert "holds prepared data" in refusal(*training, "--out", tmp_path / "few")
    assert "min_count was 2" in refusal(*training, "--set", "min_count=5", "--out", tmp_path / "a")
    copy = shutil.copytree(data, tmp_path / "data")
    next(copy.glob("train-*")).write_bytes(b"")
    assert "missing or changed" in refusal(*training, "--data", copy, "--out", tmp_path / "a")


def test_a_run_recorded_before_a_setting_existed_is_the_same_run(training, model, tmp_path):
    folder, record = shutil.copytree(model, tmp_path / "model"), read(model, "run.json")
    del record["identity"]["training"]["beta1"]
    (folder / "run.json").write_text(json.dumps(record))
    assert "already trained" in succeeds(*training, "--out", folder).stderr


def test_fine_tuning_starts_from_a_folder_and_never_ends_worse(model, data, tmp_path):
    command = "train", "--model", model, "--data", data, "--out", tmp_path / "tuned", "--epochs", 1
    assert "model.width cannot change" in refusal(*command, "--set", "width=16")
    printed, tuned = succeeds(*command).stdout, read(tmp_path / "tuned")
    scores = tuned["scores"]
    assert "before training" in printed
    assert ("did not help" in printed) == (tuned["weights"] == read(model)["weights"])
    assert scores["validation_before"]["nll"] == pytest.approx(read(model)["scores"]["validation"]["nll"])
    assert scores["validation"]["f1"] >= scores["validation_before"]["f1"]
    assert read(tmp_path / "tuned", "vocabulary.json") == read(model, "vocabulary.json")


def test_vectors_stay_frozen_and_answerable_data_trains_a_model_that_always_answers(tmp_path):
    train = write_squad(tmp_path / "t.json", {f"Ida rows {n}.": [question("Who?", "Ida", 0)] for n in range(6)})
    (tmp_path / "v.txt").write_text("ida 1 2 3\nrows 4 5 6\n")
    succeeds("prepare", "--model", "bidaf", "--train", train, "--vectors", tmp_path / "v.txt", "--out", tmp_path / "d")
    succeeds("train", "--model", "bidaf", "--data", tmp_path / "d", *TINY, "--epochs", 1, "--out", tmp_path / "m")
    reader = Reader.load(tmp_path / "m")
    assert reader.graph.members[0].model.embedding.vectors.embeddings.numpy()[2:].tolist() == [[1, 2, 3], [4, 5, 6]]
    answer = reader.ask("Why?", "Rain fell.")
    assert answer.answer and answer.no_answer_probability == 0
    assert "never learned to abstain" in succeeds("export", "--model", tmp_path / "m", "--out", tmp_path / "e").stderr


def test_running_out_of_memory_names_the_setting_and_the_run_resumes_with_it(training, tmp_path):
    command = *training, "--epochs", 1, "--out", tmp_path, "--set", "checkpoint_minutes=1e-9"
    with at_step(2, lambda: tf.ones([2**55])):
        assert "--set accumulation=2" in refusal(*command)
    assert "Resuming at step 2" in succeeds(*command, "--set", "accumulation=2", "--profile").stderr
    assert list(tmp_path.glob("tensorboard/plugins/profile/*/*.xplane.pb"))
