"""The embedded server's routes: a thin layer over the SavedModel."""

import json
from collections.abc import Mapping
from importlib import resources

import anyio
from google.protobuf.json_format import MessageToDict
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from keras_qa.exporting.served import ServedModel
from serving import MODEL_NAME
from serving.protocol import BadRequest, parse_request
from serving.servables import Servables

MAX_BODY_BYTES = 32 * 2**20
BODY_SECONDS = 30
RUNNING = 2  # requests in the model at once; each already uses every core


def create_app(servables: Servables, queue_size: int) -> Starlette:
    places, workers = anyio.Semaphore(RUNNING + queue_size), anyio.Semaphore(RUNNING)
    page = (resources.files("serving") / "page.html").read_text(encoding="utf-8")

    async def predict(request: Request) -> Response:
        _addressed(request, servables)
        try:
            places.acquire_nowait()
        except anyio.WouldBlock:
            raise HTTPException(503, "The queue is full. Try again shortly.") from None
        try:
            body = await _body(request)
            async with workers:
                if await request.is_disconnected():
                    raise ClientDisconnect
                return await anyio.to_thread.run_sync(_answer, _newest(_addressed(request, servables))[1], body)
        finally:
            places.release()

    async def status(request: Request) -> Response:
        state = {"state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
        numbers = sorted(_addressed(request, servables), reverse=True)
        return _json({"model_version_status": [{"version": str(number), **state} for number in numbers]})

    async def metadata(request: Request) -> Response:
        number, model = _newest(_addressed(request, servables))
        signatures = {name: MessageToDict(s, preserving_proto_field_name=True) for name, s in model.signatures.items()}
        spec = {"name": MODEL_NAME, "signature_name": "", "version": str(number)}
        return _json({"model_spec": spec, "metadata": {"signature_def": {"signature_def": signatures}}})

    routes = [Route("/", lambda _: HTMLResponse(page))]
    for which in ("/versions/{version:int}", "/labels/{label}", ""):
        base = "/v1/models/{name}" + which
        routes += [
            Route(f"{base}:predict", predict, methods=["POST"]),
            Route(f"{base}/metadata", metadata),
            Route(base, status),
        ]
    return Starlette(
        routes=routes, exception_handlers=dict.fromkeys([HTTPException, ClientDisconnect, Exception], _error)
    )


def _addressed(request: Request, servables: Servables) -> Mapping[int, ServedModel]:
    """The loaded versions that the path names."""
    name, number, label = (request.path_params.get(key) for key in ("name", "version", "label"))
    if name == MODEL_NAME and label is not None:
        if label not in servables.labels:
            raise HTTPException(400, f"Unrecognized servable version label: {label}")
        number = servables.labels[label]
    found = {key: model for key, model in servables.loaded.items() if name == MODEL_NAME and number in (None, key)}
    if not found:
        servable = f"Latest({name})" if number is None else f"Specific({name}, {number})"
        raise HTTPException(404, f"Servable not found for request: {servable}")
    return found


def _newest(models: Mapping[int, ServedModel]) -> tuple[int, ServedModel]:
    return max(models), models[max(models)]


def _answer(model: ServedModel, body: bytes) -> Response:
    try:
        call = parse_request(body, model.signatures)
    except BadRequest as error:
        raise HTTPException(400, str(error)) from error
    return _json(call.response(model.predict(call.signature, call.columns)))


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {MAX_BODY_BYTES // 2**20} MB. Send fewer rows at a time.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    with anyio.move_on_after(BODY_SECONDS):
        async for part in request.stream():
            body += part
            if len(body) > MAX_BODY_BYTES:
                raise too_large
        return bytes(body)
    raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} seconds.")


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": "The server failed. Its log has the cause."}, 500)
