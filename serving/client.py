"""Asks a running server: the embedded one or TF Serving."""

import base64
import dataclasses
import json
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import httpx

from keras_qa.answer import Answer, Candidate
from keras_qa.data.examples import to_utf8
from keras_qa.documents.answerer import Answerer, Pair, chunks
from keras_qa.errors import UserError
from serving import MODEL_NAME

FIRST_WAIT_SECONDS = 0.1
LOCAL_HOSTS = {"127.0.0.1", "localhost", "::1"}
ADVICE = {
    400: "If the batch is too large for it, lower batch_size.",
    404: f"Check that it serves a keras-qa export under the name {MODEL_NAME!r}, and has that version.",
    413: "Send less text at a time.",
    503: "It stayed busy through every retry. Ask less often, or run more servers.",
    504: "Lower batch_size, or raise the server's --rest_api_timeout_in_ms.",
}


def predict_url(server_url: str, version: int | str | None = None) -> str:
    """A URL that already names a model, a version or a label keeps it, unless `version` is given."""
    if version is None and "/v1/models/" in server_url:
        return server_url.rstrip("/").removesuffix(":predict") + ":predict"
    which = "" if version is None else f"/versions/{version}" if isinstance(version, int) else f"/labels/{version}"
    return f"{server_url.partition('/v1/models/')[0].rstrip('/')}/v1/models/{MODEL_NAME}{which}:predict"


class Client(Answerer):
    """The methods of `Reader`, answered by a server. Threads may share one.

    >>> Client("http://127.0.0.1:8501", version="stable").ask("Who keeps bees?", "Mira keeps bees in Tartu.")
    Answer(answer='Mira', start=0, end=4, ...)
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8501",
        *,
        version: int | str | None = None,
        batch_size: int = 32,
        timeout: float = 60,
        retries: int = 6,
    ) -> None:
        """`version` is a number or a label; without it the newest answers. `timeout` is in seconds, for each call."""
        if not url.startswith(("http://", "https://")):
            raise UserError(f"{url!r} is not a server's address, such as http://127.0.0.1:8501.")
        if batch_size < 1 or retries < 0:
            raise UserError("batch_size must be at least 1, and retries at least 0.")
        self.url = predict_url(url, version)
        self.batch_size, self.timeout, self.retries = batch_size, timeout, retries
        try:
            remote = httpx.URL(self.url).host not in LOCAL_HOSTS  # text for this machine never goes through a proxy
        except httpx.InvalidURL as error:
            raise UserError(f"{url!r} is not a server's address: {error}") from error
        self._http = httpx.Client(timeout=timeout, trust_env=remote)

    def ask_many(self, pairs: Iterable[Pair]) -> Iterator[Answer]:
        for chunk in chunks(pairs, self.batch_size):
            yield from (Answer(**row) for row in self._predict("serving_default", chunk, Answer))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _candidate_rows(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        return [
            row for chunk in chunks(pairs, self.batch_size) for row in self._predict("candidates", chunk, Candidate)
        ]

    def _predict(self, signature: str, pairs: Sequence[Pair], kind: type[Answer | Candidate]) -> list[dict[str, Any]]:
        instances = [{"question": _sendable(question), "context": _sendable(context)} for question, context in pairs]
        response = self._post(json.dumps({"signature_name": signature, "instances": instances}))
        if not response.is_success:
            advice = ADVICE.get(response.status_code, "")
            raise UserError(
                f"{self.url} answered {response.status_code}: {response.text[:300].strip()} {advice}".strip()
            )
        names = {"status", *(field.name for field in dataclasses.fields(kind))}
        try:
            rows = zip(pairs, response.json()["predictions"], strict=True)
            return [{name: row[name] for name in names} for _, row in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.url} does not answer as a keras-qa export does. Check the address.") from error

    def _post(self, body: str) -> httpx.Response:
        """A busy server is asked again, after waits that double and are jittered so that clients fall out of step."""
        for attempt in range(self.retries + 1):
            time.sleep(attempt and FIRST_WAIT_SECONDS * 2 ** (attempt - 1) * random.uniform(0.5, 1.5))
            try:
                response = self._http.post(self.url, content=body, headers={"Content-Type": "application/json"})
            except httpx.TimeoutException as error:
                advice = "Raise timeout, or lower batch_size."
                raise UserError(f"{self.url} did not answer within {self.timeout:g} s. {advice}") from error
            except httpx.HTTPError as error:
                advice = "Check the address, or start a server with `keras-qa serve`."
                raise UserError(f"No answer from {self.url}: {error}. {advice}") from error
            if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                break
        return response


def _sendable(text: str) -> str | dict[str, str]:
    """Broken text goes as bytes, so that its own row is refused and not the whole body."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return {"b64": base64.b64encode(to_utf8(text)).decode()}
    return text
