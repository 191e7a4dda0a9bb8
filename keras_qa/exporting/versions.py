"""The numbered versions in an export folder."""

from pydantic import BaseModel

from keras_qa import storage
from keras_qa.errors import UserError
from keras_qa.inference.calibration import Calibration
from keras_qa.storage import Path

RECORD_FILE = "assets.extra/keras_qa.json"
COUNTER_FILE = ".last_version"  # so that a deleted version's number is never used again


class VersionRecord(BaseModel):
    format_version: int = 1
    model: str  # the model's fingerprint
    data: str | None = None  # the fingerprint of the prepared data that it was trained on
    calibrated_on: str | None = None  # the digest of `--calibrate`'s file, which the scores are then from
    calibration: Calibration
    scores: dict[str, dict[str, float]] = {}


def versions(folder: Path) -> list[int]:
    names = (child.name for child in folder.iterdir()) if folder.is_dir() else ()
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def newest(folder: Path) -> int:
    if not (found := versions(folder)):
        raise UserError(f"{folder} holds no numbered version. Name the folder that `keras-qa export --out` wrote.")
    return found[-1]


def newest_record(folder: Path) -> VersionRecord | None:
    paths = [folder / str(version) / RECORD_FILE for version in versions(folder)[-1:]]
    return storage.read_document(paths[0], VersionRecord) if paths and paths[0].exists() else None


def claim_version(folder: Path) -> int:
    """The next version's number. Call it while holding the folder's lock."""
    counter = folder / COUNTER_FILE
    version = max([int(counter.read_text()) if counter.exists() else 0, *versions(folder)]) + 1
    storage.write_bytes(counter, str(version).encode())
    return version
