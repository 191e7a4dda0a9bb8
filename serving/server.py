"""Runs the embedded server, in the foreground or beside other work."""

import contextlib
import socket
import threading
from collections.abc import Iterator

import uvicorn

from keras_qa.errors import UserError
from keras_qa.exporting import versions
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path

LOOPBACK = "127.0.0.1"


class Server:
    """Serves the newest version in an export folder. Port 0 takes any free port."""

    def __init__(self, export: Path, host: str = LOOPBACK, port: int = 0) -> None:
        self.version = versions.newest(export)
        start_tensorflow()
        from keras_qa.exporting.served import ServedModel
        from serving.app import create_app

        model = ServedModel(export / str(self.version))
        for signature in model.signatures:  # the first call of each builds its kernels
            model.predict(signature, {"question": [b"Ready?"], "context": [b"It is ready."]})
        self._uvicorn = uvicorn.Server(uvicorn.Config(create_app(model, self.version), log_config=None))

        ipv6 = ":" in host
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
        except OSError as error:
            raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        self.url = f"http://{f'[{host}]' if ipv6 else host}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        self._uvicorn.run([self._socket])

    @contextlib.contextmanager
    def in_background(self) -> Iterator[str]:
        """Yields the server's URL."""
        thread = threading.Thread(target=self.run, daemon=True)
        thread.start()
        try:
            yield self.url
        finally:
            self._uvicorn.should_exit = True
            thread.join()
