"""`keras-qa serve`"""

import contextlib
import tempfile
from typing import Annotated

import typer

from keras_qa.command import Voters
from keras_qa.console import note
from keras_qa.errors import UserError


def serve(
    models: Voters = None,
    export: Annotated[str | None, typer.Option(help="The folder that `export` wrote. Its newest version runs.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no authentication.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8501,
) -> None:
    """Answer TF Serving's REST calls from a SavedModel."""
    from keras_qa.exporting.publish import publish
    from keras_qa.inference.sources import find_voters
    from keras_qa.storage import Path
    from serving.client import predict_url
    from serving.server import Server

    if models and export is not None:
        raise UserError("Give either --model or --export, not both.")
    if export is not None:
        server = Server(Path(export), host, port)
    else:
        with tempfile.TemporaryDirectory() as folder:
            server = Server(publish(find_voters(models), Path(folder)).parent, host, port)
    note(f"Serving version {server.version} at {predict_url(server.url)}")
    with contextlib.suppress(KeyboardInterrupt):
        server.run()
