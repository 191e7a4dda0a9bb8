"""Any arrangement of devices takes the same steps, with clipping, weight decay and EMA on."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from tests.helpers import ROOT, TINY, at_step, cli, refusal, succeeds
from tests.isolation import isolated

# Adadelta's step grows with the gradient, so a wrong sum shows. Adam would hide it.
SETTINGS = "optimizer=adadelta", "learning_rate=2", "clip_norm=0.5", "weight_decay=0.01", "dropout=0", "batch_size=7"
SETTINGS += ("mixed_precision=false",)  # bfloat16 rounds each share of a batch apart


@pytest.fixture(scope="module")
def command(data):
    changes = [part for setting in SETTINGS for part in ("--set", setting)]
    return [str(part) for part in ("train", "--model", "bidaf", "--data", data, "--epochs", 1, *TINY, *changes)]


def weights(folder):
    return safetensors.numpy.load_file(next(folder.glob("weights-*")))


@pytest.fixture(scope="module")
def assert_same_as_one_device(command, tmp_path_factory):
    one = tmp_path_factory.mktemp("one")
    succeeds(*command, "--out", one)

    def compare(folder):
        found = weights(folder)
        for name, expected in weights(one).items():
            np.testing.assert_allclose(found[name], expected, atol=2e-5, err_msg=name)

    return compare


def test_accumulation_and_then_two_devices(command, assert_same_as_one_device, tmp_path):
    with at_step(6, lambda: signal.raise_signal(signal.SIGTERM)):
        assert cli(*command, "--out", tmp_path, "--set", "accumulation=3").exit_code == 143
    resume = sys.executable, "-m", "tests.training.replicas", "devices", *command, "--out", tmp_path
    result = subprocess.run([*resume, "--set", "accumulation=2"], cwd=ROOT, capture_output=True, text=True)
    assert "on 2 devices" in result.stderr and "Resuming at step 7" in result.stderr
    assert_same_as_one_device(tmp_path)


@pytest.mark.full
def test_two_workers_of_which_one_is_killed(command, assert_same_as_one_device, tmp_path):
    result = isolated("-m", "tests.training.replicas", "workers", *command, "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    bereaved, chief, other = json.loads(result.stdout)
    assert bereaved[2] == 1 and "Start the same command on every worker" in bereaved[1]
    for _, log, code in (chief, other):
        assert code == 0 and "on 2 devices" in log and "Resuming at step" in log
    assert "F1" in chief[0] and not other[0]
    assert_same_as_one_device(tmp_path)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{", "Invalid JSON"),
        ('{"cluster": {"ps": ["a:1"], "worker": ["b:1"]}}', "'chief' or 'worker'"),
        ('{"cluster": {"worker": ["a:1", "b:1"]}, "task": {"index": 2}}', "no worker with index 2"),
    ],
)
def test_a_broken_cluster_is_refused(command, config, message, monkeypatch, tmp_path):
    monkeypatch.setenv("TF_CONFIG", config)
    assert message in refusal(*command, "--out", tmp_path)


def test_only_train_runs_on_a_cluster(monkeypatch, tmp_path):
    monkeypatch.setenv("TF_CONFIG", '{"cluster": {"worker": ["a:1", "b:1"]}}')
    assert "only `train` runs on them" in refusal("run", "--out", tmp_path)
