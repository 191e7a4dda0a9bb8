"""The REST contract, for any export's weights.

It runs against the embedded server, and against TF Serving if TF_SERVING_URL names one that serves version 1 of an
export with the files in `serving/deploy`.
"""

import base64
import os

import httpx
import pytest

MODEL = "/v1/models/qa"
PREDICT = f"{MODEL}:predict"
ROW = {"question": "Who keeps bees?", "context": "🐝 Mira keeps bees in Tartu."}
OUTPUTS = {"answer", "start", "end", "confidence", "no_answer_probability", "status"}
every_address = pytest.mark.parametrize("address", [MODEL, f"{MODEL}/versions/1", f"{MODEL}/labels/stable"])


@pytest.fixture(scope="module", params=["embedded", "tf_serving"])
def http(request):
    url = request.getfixturevalue("server") if request.param == "embedded" else os.environ.get("TF_SERVING_URL")
    if not url:
        pytest.skip("needs TF_SERVING_URL")
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def predictions(http, rows, path=PREDICT, **fields):
    return http.post(path, json={"instances": rows, **fields}).raise_for_status().json()["predictions"]


def b64(content):
    return {"b64": base64.b64encode(content).decode()}


@pytest.fixture(scope="module")
def expected(http):
    (row,) = predictions(http, [ROW])
    assert row.keys() == OUTPUTS and row["status"] == "ok" and 0 <= row["confidence"] <= 1
    assert row["answer"] == ROW["context"][row["start"] : row["end"]]
    return pytest.approx(row, abs=1e-4)


@every_address
def test_versions_and_labels_answer_alike(http, expected, address):
    assert predictions(http, [ROW], f"{address}:predict", signature_name="serving_default") == [expected]


def test_columns_are_answered_as_columns(http, expected):
    outputs = http.post(PREDICT, json={"inputs": {name: [text] * 2 for name, text in ROW.items()}}).json()["outputs"]
    assert {name: second for name, (_, second) in outputs.items()} == expected


def test_a_string_may_come_as_base64(http, expected):
    assert predictions(http, [ROW | {"context": b64(ROW["context"].encode())}]) == [expected]


def test_candidates_are_distinct_slices_best_first(http):
    (row,) = predictions(http, [ROW], signature_name="candidates")
    spans = list(zip(row["start"], row["end"], strict=True))
    assert len(set(spans)) == 10 and row["answer"] == [ROW["context"][start:end] for start, end in spans]
    assert row["confidence"] == sorted(row["confidence"], reverse=True)


def test_a_refused_row_has_a_status_and_its_neighbours_their_answers(http, expected):
    bad = [{"context": ""}, {"context": "x" * 200_001}, {"context": b64(b"caf\xe9")}, {"question": "?" * 2_001}]
    first, *refused, last = predictions(http, [ROW, *(ROW | change for change in bad), ROW])
    assert first == expected and last == expected
    assert [(row["answer"], row["start"], row["status"]) for row in refused] == [
        ("", -1, "context is empty"),
        ("", -1, "context is longer than 200000 characters"),
        ("", -1, "context is not valid UTF-8"),
        ("", -1, "question is longer than 2000 characters"),
    ]


@every_address
def test_status(http, address):
    (entry,) = http.get(address).json()["model_version_status"]
    assert (entry["version"], entry["state"], entry["status"]["error_code"]) == ("1", "AVAILABLE", "OK")


@every_address
def test_metadata(http, address):
    reply = http.get(f"{address}/metadata").json()
    signatures = reply["metadata"]["signature_def"]["signature_def"]
    assert (reply["model_spec"]["name"], reply["model_spec"]["version"]) == ("qa", "1")
    assert signatures["serving_default"]["outputs"].keys() == OUTPUTS
    assert {name: spec["dtype"] for name, spec in signatures["candidates"]["inputs"].items()} == dict.fromkeys(
        ROW, "DT_STRING"
    )


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        (PREDICT, b"{not JSON", 400),
        (PREDICT, {}, 400),
        (PREDICT, {"instances": []}, 400),
        (PREDICT, {"instances": [ROW], "inputs": {}}, 400),
        (PREDICT, {"instances": [ROW | {"id": "1"}]}, 400),
        (PREDICT, {"instances": [{"question": "Who?"}]}, 400),
        (PREDICT, {"instances": [ROW | {"context": None}]}, 400),
        (PREDICT, {"instances": [ROW | {"context": {"b64": "!"}}]}, 400),
        (PREDICT, {"instances": [ROW], "signature_name": "other"}, 400),
        (PREDICT, {"inputs": {"question": ["a"], "context": ["a", "b"]}}, 400),
        (f"{MODEL}/labels/other:predict", {"instances": [ROW]}, 400),
        (f"{MODEL}/versions/99:predict", {"instances": [ROW]}, 404),
        ("/v1/models/other:predict", {"instances": [ROW]}, 404),
    ],
)
def test_an_error_has_a_code_and_a_message(http, path, body, code):
    response = http.post(path, **{"content" if isinstance(body, bytes) else "json": body})
    assert (response.status_code, list(response.json())) == (code, ["error"])
