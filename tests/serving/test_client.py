import dataclasses
import json
import socket

import pytest

from keras_qa import UserError
from serving import Client
from tests.helpers import refusal, succeeds

PAIR = "Who keeps bees?", "Mira keeps bees in Tartu."


def test_batches_come_back_in_order_as_the_model_s_answers(server, reader, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "not a proxy")
    pairs = [("Who?", "Ida rows. " * n) for n in range(5)] + [("Who?", "a\ud800")]
    with Client(server, version="stable", batch_size=2) as client:
        for ours, theirs in zip(client.ask_many(pairs), reader.ask_many(pairs), strict=True):
            assert dataclasses.asdict(ours) == pytest.approx(dataclasses.asdict(theirs), abs=1e-4)
        assert [span.start for span in client.candidates(*PAIR)] == [span.start for span in reader.candidates(*PAIR)]


def test_errors_say_what_to_do(server):
    with pytest.raises(UserError, match=r"answered 404.*has that version"):
        Client(server, version=9).ask(*PAIR)
    with pytest.raises(UserError, match="label: canary"):
        Client(f"{server}/v1/models/qa/labels/canary").ask(*PAIR)
    with pytest.raises(UserError, match="not a server's address"):
        Client("localhost:8501")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(UserError, match=r"within 0\.1 s"):
        Client(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.1).ask(*PAIR)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "keras-qa serve" in refusal("ask", "Who?", "--context", "Ida rows.", "--url", url)


def test_ask_reads_files_alike_with_a_server_and_with_the_model(server, model, tmp_path):
    (tmp_path / "a.md").write_text("# Bees\n\nMira keeps bees in Tartu.\n")
    (tmp_path / "b.txt").write_text("Ida rows to Visby.")
    command = "ask", PAIR[0], tmp_path, "--top-k", 3, "--json"
    remote, local = (json.loads(succeeds(*command, *how).stdout) for how in (("--url", server), ("--model", model)))
    assert len(remote["candidates"]) == 3
    assert remote["candidates"] == [pytest.approx(span, abs=1e-4) for span in local["candidates"]]


def test_ask_splits_a_text_that_is_too_long_for_the_server(server):
    context = "Rain fell on the pier. " * 9_000 + "Mira keeps bees."
    printed = succeeds("ask", PAIR[0], "--context", context, "--url", server, "--top-k", 1, "--json").stdout
    (span,) = json.loads(printed)["candidates"]
    assert span["answer"] == context[span["start"] : span["end"]] and span["start"] > 200_000
