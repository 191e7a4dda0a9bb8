"""What the embedded server does beyond the REST contract."""

import http.client
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from keras_qa.exporting.served import ServedModel
from keras_qa.storage import Path
from serving import Client, servables
from serving.server import Server
from tests.helpers import refusal, start

PAIR = "Who keeps bees?", "🐝 Mira keeps bees in Tartu."
PREDICT = "/v1/models/qa:predict"


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_versions_come_and_go_without_a_failed_request(export, reader, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(servables, "POLL_SECONDS", 0.05)
    folder, stop, log = shutil.copytree(export, tmp_path / "export"), threading.Event(), []

    def keep_asking(client):
        answers = set()
        while not stop.wait(0.02):
            answers.add(client.ask(*PAIR).answer)
        return answers

    def says(message):
        return lambda: log.append(capsys.readouterr().err) or message in "".join(log)

    with Server(Path(folder)).in_background() as url, Client(url, retries=0) as client, ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking, client)
        try:
            (folder / "2").mkdir()  # a copy that has only begun
            eventually(says("Still serving version 1"))
            shutil.copytree(folder / "1", folder / "2", dirs_exist_ok=True)
            eventually(says("Now serving version 2"))
            assert httpx.get(f"{url}/v1/models/qa/versions/1", trust_env=False).status_code == 404
            shutil.rmtree(folder / "2")
            eventually(says("Now serving version 1"))
        finally:
            stop.set()
        assert asking.result() == {reader.ask(*PAIR).answer}


def test_a_full_queue_sheds_load_and_the_client_waits_its_turn(export, monkeypatch):
    server, release, entered, predict = Server(Path(export), queue_size=0), threading.Event(), [], ServedModel.predict
    monkeypatch.setattr(
        ServedModel, "predict", lambda *call: entered.append(1) or (release.wait(60) and predict(*call))
    )
    with server.in_background() as url, Client(url) as client, ThreadPoolExecutor() as pool:
        running = [pool.submit(client.ask, *PAIR) for _ in range(2)]
        eventually(lambda: len(entered) == 2)
        refused = httpx.post(url + PREDICT, json={}, trust_env=False)
        threading.Timer(0.3, release.set).start()
        assert (refused.status_code, list(refused.json())) == (503, ["error"])
        assert client.ask(*PAIR) == running[0].result() == running[1].result()


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=10)
    connection.request("POST", PREDICT, headers={"Content-Length": str(33 * 2**20)})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize(("label", "message"), [("stable=7", "no version 7"), ("stable", "NAME=VERSION")])
def test_a_bad_label_is_a_plain_error(export, label, message):
    assert message in refusal("serve", "--export", export, "--label", label)


def test_a_port_in_use_is_a_plain_error(server, export):
    assert "Cannot listen" in refusal("serve", "--export", export, "--port", httpx.URL(server).port)


def test_the_command_exports_a_model_itself(model, reader):
    with start("serve", "--model", model, "--port", 0) as process:
        try:
            url = next(line.split()[-1] for line in process.stderr if line.startswith("Serving"))
            assert Client(url).ask(*PAIR).answer == reader.ask(*PAIR).answer
        finally:
            process.terminate()


def test_the_command_explains_a_model_that_cannot_answer():
    with start("serve", "--model", "bidaf", "--port", 0) as process:
        assert process.stderr.read().startswith("Error: bidaf has not learned") and process.wait() == 1


def test_the_command_serves_on_loopback_with_no_log_noise(export, reader):
    with start("serve", "--export", export, "--port", 0) as process:
        try:
            url = re.fullmatch(r"Serving version 1 at (http://127\.0\.0\.1:\d+/\S+)\n", process.stderr.readline())[1]
            assert Client(url).ask(*PAIR).answer == reader.ask(*PAIR).answer
        finally:
            process.terminate()
        assert process.wait() == 0
