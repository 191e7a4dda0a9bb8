"""Keeps a stage's last good output in place until its replacement is whole, and then keeps it under `history/`."""

import contextlib
from collections.abc import Iterator

from keras_qa import locks, storage
from keras_qa.console import note
from keras_qa.data.manifest import Manifest
from keras_qa.storage import Identity, Path
from keras_qa.training.run import RunRecord

CHANGES_SHOWN = 4


@contextlib.contextmanager
def stage_folder(record: Path, kind: type[Manifest] | type[RunRecord], identity: Identity) -> Iterator[Path]:
    """Yields where to produce the output that has this `identity`. If the block ends well, it moves into place.

    Returning to earlier inputs finds their output in `history/`, finished or ready to resume.
    """
    folder, kept = record.parent, _in_history(record.parent, identity)
    if storage.is_remote(folder) and not record.exists() and (kept / record.name).exists():
        storage.move_folder(kept, folder, last=record.name)  # finishes a move that a kill cut short
    present = storage.read_document(record, kind).identity if record.exists() else None
    if present == identity or (present is None and not (kept.exists() and _is_empty(folder))):
        yield folder
        return
    if present:
        changed = storage.differences(present, identity)
        more = f"; and {len(changed) - CHANGES_SHOWN} more" * (len(changed) > CHANGES_SHOWN)
        note(f"{folder} is out of date: {'; '.join(changed[:CHANGES_SHOWN])}{more}.")
    yield kept
    with locks.locked(folder):
        if present:
            storage.move_folder(folder, earlier := _in_history(folder, present), last=record.name)
            (earlier / locks.LOCK_FILE).unlink()
            note(f"The earlier one is now {earlier}")
        else:
            folder.rmtree()
    storage.move_folder(kept, folder, last=record.name)


def _in_history(folder: Path, identity: Identity) -> Path:
    return folder.parent / "history" / f"{folder.name}-{storage.fingerprint(identity)}"


def _is_empty(folder: Path) -> bool:
    return not folder.exists() or all(child.name == locks.LOCK_FILE for child in folder.iterdir())
