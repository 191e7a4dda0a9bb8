import re
import subprocess
import sys
import tomllib

import pytest

from tests.helpers import ROOT, SAMPLE, refusal, snapshot
from tests.isolation import isolated

DATAFLOW = "--runner=DataflowRunner", "--project=my-project", "--region=us-central1", "--temp_location=gs://bucket/temp"
PROCESSES = "--direct_running_mode=multi_processing", "--direct_num_workers=2"
PREPARE = "-m", "beam_jobs.prepare", "--model", "bidaf-char"


def test_the_dataflow_graph_builds_with_no_network():
    files = "--train", "gs://bucket/train-*.jsonl", "--vectors", "gs://bucket/glove.txt", "--out", "gs://bucket/data"
    result = isolated(*PREPARE, *files, *DATAFLOW, "--sdk_container_image=keras-qa-worker", "--dry_run")
    assert result.returncode == 0, result.stderr
    assert re.match(r"The job's graph has \d+ steps", result.stdout)
    assert not result.stderr


@pytest.mark.full
def test_several_processes_write_the_same_records(data, tmp_path):
    result = isolated(*PREPARE, "--train", SAMPLE, "--out", tmp_path, *PROCESSES)
    assert result.returncode == 0, result.stderr
    assert snapshot(tmp_path) == snapshot(data)


@pytest.mark.full
def test_a_mistake_that_a_worker_finds_ends_in_a_plain_message(tmp_path):
    (tmp_path / "t.json").write_text("{")
    threads = "--direct_running_mode=multi_threading"  # errors come back as text, as from another machine
    result = isolated(*PREPARE, "--train", tmp_path / "t.json", "--out", tmp_path / "data", threads)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: {tmp_path}/t.json, line 1")


def test_what_dataflow_lacks_is_named_before_anything_is_sent(tmp_path):
    command = "prepare", "--model", "bidaf", "--train", SAMPLE, "--out", tmp_path
    assert "needs --region" in refusal(*command, *DATAFLOW[:2])
    assert "--temp_location such as" in refusal(*command, *DATAFLOW, "--temp_location=/tmp")
    assert "--sdk_container_image" in refusal(*command, *DATAFLOW)
    assert f"cannot reach {SAMPLE}" in refusal(*command, *DATAFLOW, "--sdk_container_image=worker")
    assert snapshot(tmp_path) == {}


def test_beam_loads_quietly_without_the_gcp_extra():
    script = "import sys; sys.modules['apitools'] = None; import beam_jobs.options"
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0 and "apitools" not in result.stderr


def test_the_worker_image_has_the_locked_beam_and_every_package():
    dockerfile = (ROOT / "beam_jobs/Dockerfile").read_text()
    beam = re.search(r"^apache-beam==(\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE)[1]
    assert f"_sdk:{beam}\n" in dockerfile
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert all(f"COPY {package} {package}\n" in dockerfile for package in wheel["packages"])
