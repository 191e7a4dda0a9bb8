import itertools
import json
import os
import signal
import socket
import tomllib

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from keras_qa.tuning import search
from keras_qa.tuning.study import Study
from tests.helpers import TINY, at_step, cli, refusal, snapshot, start, succeeds


@pytest.fixture
def tune(data, tmp_path):
    def command(space, *options):
        (tmp_path / "space.toml").write_text(space)
        files = "--data", data, "--space", tmp_path / "space.toml", "--out", tmp_path / "search"
        return "tune", "--model", "bidaf", *files, *TINY, "--epochs", 0.5, "--set", "ema_decay=0", *options

    return command


def rows(printed):
    return [line.split() for line in printed.splitlines()[1:-1]]


def test_a_search_survives_a_stop_and_a_divergence_and_its_recipe_runs(tune, tmp_path, monkeypatch):
    command = tune("learning_rate = [0.03, 1e38]", "--algorithm", "random", "--objective", "nll")
    begun = itertools.count()
    with at_step(0, lambda: next(begun) and signal.raise_signal(signal.SIGTERM)):  # in the second trial
        assert cli(*command).exit_code == 143
    result = succeeds(*command)
    best, default, diverged = rows(result.stdout)
    assert (best[-1], default[0], diverged[1]) == ("0.03", "default", "failed")
    assert "Resuming at step 1" in result.stderr

    events = EventAccumulator(str(tmp_path / "search/trials" / best[0] / "tensorboard")).Reload()
    assert {"_hparams_/session_start_info", "best/nll", "validation/F1"} <= set(events.Tags()["tensors"])
    assert not list(tmp_path.rglob("weights-*"))

    before = snapshot(tmp_path / "search")
    assert succeeds(*command).stdout == result.stdout
    assert "algorithm was" in refusal(*command, "--algorithm", "bayesian")
    assert snapshot(tmp_path / "search") == before

    monkeypatch.chdir(tmp_path)
    succeeds("run", tmp_path / "search/best.toml", "--out", "run")
    assert (
        f"{json.loads((tmp_path / 'run/model/model.json').read_text())['scores']['validation']['nll']:.2f}" == best[3]
    )


@pytest.fixture
def quick_trials(monkeypatch):
    """Scores that peak at a dropout of 0.3, and failures from 0.8, for watching an algorithm over many trials."""

    def run(_, trial):
        dropout = dict(trial.changes).get("dropout", 0.1)
        scores = {"f1": 60 - 50 * abs(dropout - 0.3), "exact": 100 * dropout, "nll": 0.0}
        return trial._replace(scores=scores if dropout < 0.8 else None)

    monkeypatch.setattr(Study, "run", run)


@pytest.mark.parametrize("limit", [[], ["--trials", 12]])
def test_hyperband_gives_its_best_trials_more_of_the_budget(tune, quick_trials, tmp_path, limit):
    found = rows(succeeds(*tune("dropout = {min = 0.0, max = 0.9}", "--algorithm", "hyperband", *limit)).stdout)
    by_share = {
        share: [row[-1] for row in found if row[-2] == share and row[1] != "failed"] for share in ("11%", "33%", "100%")
    }
    assert by_share["11%"][0] in by_share["33%"] and by_share["33%"][0] in by_share["100%"]
    settings = tomllib.loads((tmp_path / "search/best.toml").read_text())["settings"]
    assert (settings["epochs"], settings["dropout"]) == (0.5, float(by_share["100%"][0]))


def test_the_lowest_loss_wins_when_every_trial_only_abstains(tune, monkeypatch):
    def run(_, trial):
        return trial._replace(scores={"f1": 50.0, "exact": 50.0, "nll": 9 - dict(trial.changes).get("dropout", 0.1)})

    monkeypatch.setattr(Study, "run", run)
    found = rows(succeeds(*tune("dropout = [0.2, 0.3, 0.4]", "--algorithm", "random")).stdout)
    assert [row[-1] for row in found] == ["0.4", "0.3", "0.2", "0.1"]


def test_bayesian_search_closes_in_and_can_be_extended(tune, quick_trials):
    command = tune("dropout = {min = 0.0, max = 0.9}")
    assert len(rows(succeeds(*command, "--trials", 3).stdout)) == 4
    found = rows(succeeds(*command, "--trials", 10).stdout)
    assert len(found) == 11 and float(found[0][-1]) == pytest.approx(0.3, abs=0.05)


def test_bayesian_search_does_not_keep_proposing_a_failure(tune, quick_trials):
    found = rows(succeeds(*tune("dropout = {min = 0.0, max = 0.9}", "--objective", "exact", "--trials", 9)).stdout)
    assert 0 < sum(row[1] == "failed" for row in found) < 5


def test_mistakes_are_found_before_any_trial(tune, tmp_path):
    assert "Did you mean 'dropout'" in refusal(*tune("dropuot = [0]"))
    assert "less than 1" in refusal(*tune("dropout = [0, 2]"))
    assert "--set fixes width" in refusal(*tune("width = [4]"))
    assert not (tmp_path / "search").exists()
    assert "something other than a search" in refusal(*tune("dropout = [0]"), "--out", tmp_path)


def role(name, port):
    return {"KERASTUNER_TUNER_ID": name, "KERASTUNER_ORACLE_IP": "127.0.0.1", "KERASTUNER_ORACLE_PORT": str(port)}


def test_a_worker_does_not_wait_long_for_a_missing_chief(tune, monkeypatch):
    monkeypatch.setattr(search, "CHIEF_SECONDS", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name, value in role("tuner0", deaf.getsockname()[1]).items():
            monkeypatch.setenv(name, value)
        assert "No chief answers" in refusal(*tune("dropout = [0]"))


@pytest.mark.full
def test_a_chief_and_two_workers(tune):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = tune("dropout = {min = 0.0, max = 0.5}", "--trials", 3, "--algorithm", "random")
    processes = [start(*command, env=os.environ | role(name, port)) for name in ("chief", "tuner0", "tuner1")]
    try:
        (table, chief_log), *workers = [process.communicate(timeout=300) for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert sorted(row[0] for row in rows(table)) == ["1", "2", "3", "default"], chief_log
    assert sum(log.count("Trial ") for _, log in workers) == 3
    assert succeeds(*command).stdout == table  # the same search, opened with no chief
