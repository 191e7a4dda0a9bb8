"""Keeps a stage's last good output in place until its replacement is whole, and then keeps it under `history/`."""

import contextlib
import json
from collections.abc import Iterator

from keras_qa import storage
from keras_qa.console import note
from keras_qa.errors import UserError
from keras_qa.storage import Identity, Path


@contextlib.contextmanager
def stage_folder(folder: Path, record_file: str, identity: Identity) -> Iterator[Path]:
    """Yields where to produce the output that has this `identity`. If the block ends well, it is then in `folder`.

    Returning to earlier inputs finds their output in `history/`, finished or ready to resume.
    """
    present = _recorded_identity(folder / record_file)
    kept = _in_history(folder, identity)
    if present == identity or (present is None and (folder.exists() or not kept.exists())):
        yield folder
        return
    if present:
        note(f"{folder} is out of date: {'; '.join(storage.differences(present, identity))}.")
    yield kept
    if present:
        with storage.locked(folder):
            folder.rename(_in_history(folder, present))
        note(f"The earlier one is now {_in_history(folder, present)}")
    kept.rename(folder)


def _in_history(folder: Path, identity: Identity) -> Path:
    return folder.parent / "history" / f"{folder.name}-{storage.fingerprint(identity)}"


def _recorded_identity(record: Path) -> Identity | None:
    try:
        return json.loads(record.read_bytes())["identity"] if record.exists() else None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{record} is damaged: {error}") from error
