"""Keeps two runs from writing one output."""

import contextlib
import os
import threading
import time
import uuid
from collections.abc import Iterator

import filelock

from keras_qa.errors import UserError
from keras_qa.storage import Path, is_remote

LOCK_FILE = ".lock"
RENEW_SECONDS = 5.0
MISSED_RENEWALS = 4  # after this many, a lease's holder is taken for dead


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates `folder` and keeps other runs out of it. The lock ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    with _holding(folder / LOCK_FILE, folder):
        yield


@contextlib.contextmanager
def locked_file(path: Path) -> Iterator[None]:
    """Likewise for one file, leaving nothing beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock_file = path.with_name(f".{path.name}.lock")
    with _holding(lock_file, path):
        try:
            yield
        finally:
            lock_file.unlink(missing_ok=True)


def _holding(lock_file: Path, output: Path) -> contextlib.AbstractContextManager[object]:
    if is_remote(lock_file):
        return _lease(lock_file, output)
    try:
        return filelock.FileLock(os.fspath(lock_file), blocking=False).acquire()
    except filelock.Timeout:
        raise _taken(output) from None


@contextlib.contextmanager
def _lease(lock_file: Path, output: Path) -> Iterator[None]:
    """A bucket has no locks, so the holder keeps rewriting a file. One that stops changing was left by a kill."""

    def read() -> str | None:
        return lock_file.read_text() if lock_file.exists() else None

    def renew() -> None:
        while not released.wait(RENEW_SECONDS):
            with contextlib.suppress(Exception):  # the next renewal may get through
                if lock_file.exists():  # or its folder has moved
                    lock_file.write_text(uuid.uuid4().hex)

    if (seen := read()) is not None:
        time.sleep(MISSED_RENEWALS * RENEW_SECONDS)
        if read() not in (seen, None):
            raise _taken(output)
    lock_file.write_text(uuid.uuid4().hex)
    released, renewer = threading.Event(), threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        lock_file.unlink(missing_ok=True)


def _taken(output: Path) -> UserError:
    return UserError(f"Another run is writing to {output}. Wait for it, or choose another --out.")
