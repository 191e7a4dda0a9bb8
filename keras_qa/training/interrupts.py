"""Ctrl-C and SIGTERM, held back until the run can stop cleanly."""

import signal
from typing import Self

SIGNALS = signal.SIGINT, signal.SIGTERM


class Stopped(SystemExit):
    """The run was asked to stop. The exit code is the shell's for that signal."""


def stop(received: int) -> None:
    if received:
        raise Stopped(128 + received)


class Interrupts:
    def __enter__(self) -> Self:
        self.received = 0  # the signal's number
        self._previous = {number: signal.signal(number, self._receive) for number in SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _receive(self, number: int, _: object) -> None:
        self.received = number
