"""The embedded server's routes: a thin layer over the SavedModel."""

import json

from google.protobuf.json_format import MessageToDict
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from keras_qa.exporting.served import ServedModel
from serving import MODEL_NAME
from serving.protocol import BadRequest, parse_request

MAX_BODY_BYTES = 32 * 2**20


def create_app(model: ServedModel, version: int) -> Starlette:
    def check_servable(request: Request) -> None:
        name, asked = request.path_params["name"], request.path_params.get("version")
        if name != MODEL_NAME or asked not in (None, version):
            servable = f"Latest({name})" if asked is None else f"Specific({name}, {asked})"
            raise HTTPException(404, f"Servable not found for request: {servable}")

    def answer(body: bytes) -> Response:
        try:
            call = parse_request(body, model.signatures)
        except BadRequest as error:
            raise HTTPException(400, str(error)) from error
        return _json(call.response(model.predict(call.signature, call.columns)))

    async def predict(request: Request) -> Response:
        check_servable(request)
        return await run_in_threadpool(answer, await _body(request))

    async def status(request: Request) -> Response:
        check_servable(request)
        state = {"version": str(version), "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
        return _json({"model_version_status": [state]})

    async def metadata(request: Request) -> Response:
        check_servable(request)
        signatures = {name: MessageToDict(s, preserving_proto_field_name=True) for name, s in model.signatures.items()}
        spec = {"name": MODEL_NAME, "signature_name": "", "version": str(version)}
        return _json({"model_spec": spec, "metadata": {"signature_def": {"signature_def": signatures}}})

    routes = [
        route
        for base in ("/v1/models/{name}/versions/{version:int}", "/v1/models/{name}")
        for route in (
            Route(f"{base}:predict", predict, methods=["POST"]),
            Route(f"{base}/metadata", metadata),
            Route(base, status),
        )
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _error, Exception: _error})


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {MAX_BODY_BYTES // 2**20} MB. Send fewer rows at a time.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": "The server failed. Its log has the cause."}, 500)
