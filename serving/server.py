"""Runs the embedded server, in the foreground or beside other work."""

import contextlib
import socket
import threading
from collections.abc import Iterator, Mapping

import uvicorn

from keras_qa.errors import UserError
from keras_qa.exporting import versions
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path
from serving import LOOPBACK, QUEUE_SIZE


class Server:
    """Serves the newest version in an export folder, and follows it as it changes. Port 0 takes any free port."""

    def __init__(
        self,
        export: Path,
        host: str = LOOPBACK,
        port: int = 0,
        labels: Mapping[str, int] | None = None,
        queue_size: int = QUEUE_SIZE,
    ) -> None:
        self.first_version = versions.newest(export)
        for label, number in (labels or {}).items():
            if number not in versions.versions(export):
                raise UserError(f"{export} has no version {number} for the label {label!r}.")
        start_tensorflow()
        from serving.app import create_app
        from serving.servables import Servables

        self._servables = Servables(export, labels or {})
        self._uvicorn = uvicorn.Server(uvicorn.Config(create_app(self._servables, queue_size), log_config=None))

        ipv6 = ":" in host
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
        except OSError as error:
            raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        self.url = f"http://{f'[{host}]' if ipv6 else host}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        stop = threading.Event()
        watcher = threading.Thread(target=self._servables.watch, args=[stop])
        watcher.start()
        try:
            self._uvicorn.run([self._socket])
        finally:
            stop.set()
            watcher.join()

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
