"""Asks a running server: the embedded one or TF Serving."""

from collections.abc import Sequence

import httpx

from keras_qa.answer import Answer
from keras_qa.errors import UserError
from serving import MODEL_NAME

TIMEOUT_SECONDS = 60


def predict_url(server_url: str) -> str:
    return f"{server_url.rstrip('/')}/v1/models/{MODEL_NAME}:predict"


def query(server_url: str, pairs: Sequence[tuple[str, str]]) -> list[Answer]:
    """Answers (question, context) pairs in one REST call, which never goes through a proxy."""
    url = predict_url(server_url)
    body = {"instances": [{"question": question, "context": context} for question, context in pairs]}
    try:
        response = httpx.post(url, json=body, timeout=TIMEOUT_SECONDS, trust_env=False)
    except httpx.HTTPError as error:
        raise UserError(f"No answer from {url}: {error}") from error
    if response.is_error:
        raise UserError(f"{url} answered {response.status_code}: {response.text}")
    return [Answer(**row) for row in response.json()["predictions"]]
