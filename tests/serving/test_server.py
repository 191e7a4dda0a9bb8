import base64
import dataclasses
import http.client
import re

import httpx
import pytest

from keras_qa.storage import Path
from serving.client import query
from serving.server import Server
from tests.helpers import refusal, start

ROW = {"question": "Who keeps bees?", "context": "🐝 Mira keeps bees in Tartu."}
PREDICT = "/v1/models/qa:predict"


@pytest.fixture(scope="module")
def client(export):
    with Server(Path(export)).in_background() as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


def test_rows_columns_and_base64_give_the_model_s_answer(client, reader):
    expected = pytest.approx(dataclasses.asdict(reader.ask(**ROW)), abs=1e-5)
    encoded = ROW | {"context": {"b64": base64.b64encode(ROW["context"].encode()).decode()}}
    assert client.post(PREDICT, json={"instances": [ROW, encoded]}).json() == {"predictions": [expected, expected]}
    columns = {"inputs": {name: [value] for name, value in ROW.items()}}
    outputs = client.post("/v1/models/qa/versions/1:predict", json=columns).json()["outputs"]
    assert {name: value for name, (value,) in outputs.items()} == expected


def test_candidates(client, reader):
    (row,) = client.post(PREDICT, json={"signature_name": "candidates", "instances": [ROW]}).json()["predictions"]
    assert row["answer"] == [candidate.answer for candidate in reader.candidates(**ROW, top_k=10)]


def test_status_and_metadata(client):
    assert client.get("/v1/models/qa").json()["model_version_status"][0]["state"] == "AVAILABLE"
    signatures = client.get("/v1/models/qa/metadata").json()["metadata"]["signature_def"]["signature_def"]
    assert signatures["serving_default"]["inputs"].keys() == {"question", "context"}


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        (PREDICT, {}, 400),
        (PREDICT, {"instances": []}, 400),
        (PREDICT, {"instances": [ROW], "inputs": {}}, 400),
        (PREDICT, {"instances": [ROW | {"id": "1"}]}, 400),
        (PREDICT, {"instances": [ROW | {"context": None}]}, 400),
        (PREDICT, {"instances": [ROW | {"context": {"b64": "!"}}]}, 400),
        (PREDICT, {"instances": [ROW], "signature_name": "other"}, 400),
        (PREDICT, {"inputs": {"question": ["a"], "context": ["a", "b"]}}, 400),
        ("/v1/models/other:predict", {"instances": [ROW]}, 404),
        ("/v1/models/qa/versions/2:predict", {"instances": [ROW]}, 404),
    ],
)
def test_errors_have_a_code_and_a_message(client, path, body, code):
    response = client.post(path, json=body)
    assert (response.status_code, list(response.json())) == (code, ["error"])


def test_an_oversized_body_is_refused_before_it_is_sent(client):
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=10)
    connection.request("POST", PREDICT, headers={"Content-Length": str(33 * 2**20)})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_port_in_use_is_a_plain_error(client, export):
    assert "Cannot listen" in refusal("serve", "--export", export, "--port", client.base_url.port)


def test_the_command_serves_on_loopback_with_no_log_noise(export, reader):
    with start("serve", "--export", export, "--port", 0) as process:
        try:
            url = re.fullmatch(r"Serving version 1 at (http://127\.0\.0\.1:\d+)/\S+\n", process.stderr.readline())[1]
            assert query(url, [tuple(ROW.values())])[0].answer == reader.ask(**ROW).answer
        finally:
            process.terminate()
