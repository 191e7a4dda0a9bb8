"""`keras-qa serve`"""

import contextlib
import re
import signal
import subprocess
import sys
import tempfile
from typing import Annotated

import typer

from keras_qa.command import Voters
from keras_qa.console import note
from keras_qa.errors import UserError
from serving import LOOPBACK, QUEUE_SIZE


def serve(
    models: Voters = None,
    export: Annotated[str | None, typer.Option(help="The folder that `export` wrote. Its newest version runs.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no authentication.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8501,
    labels: Annotated[
        list[str] | None, typer.Option("--label", metavar="NAME=VERSION", help="Also serve this version. Repeatable.")
    ] = None,
    queue_size: Annotated[int, typer.Option(min=0, help="Waiting requests. Any more get a 503.")] = QUEUE_SIZE,
) -> None:
    """Answer TF Serving's REST calls from a SavedModel, with a page to try it at /."""
    from keras_qa.storage import Path
    from serving.client import predict_url
    from serving.server import Server

    if models and export is not None:
        raise UserError("Give either --model or --export, not both.")
    labelled = dict(map(_label, labels or ()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the temporary folder is removed then too
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        if export is None:
            export = stack.enter_context(tempfile.TemporaryDirectory())
            _export(models or [], export)
        server = Server(Path(export), host, port, labelled, queue_size)
        note(f"Serving version {server.first_version} at {predict_url(server.url)}\nTry it at {server.url}/")
        server.run()


def _export(models: list[str], out: str) -> None:
    """In another process, so that the server does not keep the memory that exporting takes."""
    command = [sys.executable, "-m", "keras_qa.export", f"--out={out}", *(f"--model={name}" for name in models)]
    if failure := subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        sys.exit(failure)


def _label(text: str) -> tuple[str, int]:
    if not (match := re.fullmatch(r"(\w+)=(\d+)", text, re.ASCII)):
        raise UserError(f"--label takes NAME=VERSION, such as stable=1, and got {text!r}.")
    return match[1], int(match[2])
