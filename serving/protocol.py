"""The bodies of TF Serving's REST predict call."""

import base64
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from keras_qa.data.examples import to_utf8
from keras_qa.inference.columns import rows_of

DEFAULT_SIGNATURE = "serving_default"
INPUTS = {"question", "context"}
MAX_ROWS = 10_000


class BadRequest(Exception):
    pass


@dataclass(frozen=True)
class PredictRequest:
    signature: str
    columns: dict[str, list[bytes]]
    by_row: bool  # `instances`, answered as `predictions`; otherwise `inputs`, answered as `outputs`

    def response(self, outputs: dict[str, list[Any]]) -> dict[str, Any]:
        return {"predictions": rows_of(outputs)} if self.by_row else {"outputs": outputs}


def parse_request(body: bytes, signatures: Collection[str]) -> PredictRequest:
    try:
        request = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"JSON Parse error: {error}") from error
    if not isinstance(request, dict) or ("instances" in request) == ("inputs" in request):
        raise BadRequest("The body must be a JSON object with exactly one of 'instances' and 'inputs'.")
    signature = request.get("signature_name") or DEFAULT_SIGNATURE
    if not isinstance(signature, str) or signature not in signatures:
        raise BadRequest(f"Serving signature name: {json.dumps(signature)} not found in signature def")

    if by_row := "instances" in request:
        rows = [_named_inputs(row, "Each instance") for row in _rows(request["instances"], "instances")]
        columns = {name: [row[name] for row in rows] for name in INPUTS}
    else:
        columns = {name: _rows(values, name) for name, values in _named_inputs(request["inputs"], "'inputs'").items()}
        if len(columns["question"]) != len(columns["context"]):
            raise BadRequest("question and context must have the same number of rows")
    strings = {name: [_string(value, name) for value in values] for name, values in columns.items()}
    return PredictRequest(signature, strings, by_row)


def _rows(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list) or not 0 < len(value) <= MAX_ROWS:
        raise BadRequest(f"'{name}' must be a list of 1 to {MAX_ROWS} rows.")
    return value


def _named_inputs(value: Any, subject: str) -> dict[str, Any]:
    if not isinstance(value, dict) or value.keys() != INPUTS:
        raise BadRequest(f"{subject} must be an object with exactly the keys 'question' and 'context'.")
    return value


def _string(value: Any, name: str) -> bytes:
    match value:
        case str():
            return to_utf8(value)
        case {"b64": str(encoded), **others} if not others:
            try:
                return base64.b64decode(encoded, validate=True)
            except ValueError as error:
                raise BadRequest(f"A '{name}' is not valid base64.") from error
    raise BadRequest(f"Each '{name}' must be a string, or an object with the one key 'b64'.")
