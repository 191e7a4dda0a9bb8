"""Ctrl-C and SIGTERM, held back until the run can stop cleanly."""

import signal
from typing import Self

SIGNALS = signal.SIGINT, signal.SIGTERM


class Stopped(SystemExit):
    """The run was asked to stop. The exit code is the shell's for that signal."""


class Interrupts:
    def __enter__(self) -> Self:
        self._received: int | None = None
        self._previous = {number: signal.signal(number, self._receive) for number in SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def check(self) -> None:
        if self._received:
            raise Stopped(128 + self._received)

    def _receive(self, number: int, _: object) -> None:
        self._received = number
