"""The numbered versions in an export folder."""

from pydantic import BaseModel

from keras_qa import storage
from keras_qa.errors import UserError
from keras_qa.inference.calibration import Calibration
from keras_qa.storage import Path

RECORD_FILE = "assets.extra/keras_qa.json"
GRAPH_FILE = "saved_model.pb"  # in a bucket it arrives last, and a version without it is unfinished
LEDGER_FILE = ".published.json"


class VersionRecord(BaseModel):
    format_version: int = 1
    model: str  # the model's fingerprint
    precision: float | None = None  # the target that it was calibrated to
    data: str | None = None  # the fingerprint of the prepared data that it was trained on
    calibrated_on: str | None = None  # the digest of `--calibrate`'s file, which the scores are then from
    calibration: Calibration
    scores: dict[str, dict[str, float]] = {}


class Ledger(BaseModel):
    """Every version ever published and its model, so that a deleted one is neither forgotten nor numbered again."""

    format_version: int = 1
    models: dict[int, str] = {}


def versions(folder: Path) -> list[int]:
    names = (child.name for child in folder.iterdir()) if folder.is_dir() else ()
    numbers = sorted(int(name) for name in names if name.isascii() and name.isdigit())
    return [n for n in numbers if not storage.is_remote(folder) or (folder / str(n) / GRAPH_FILE).exists()]


def newest(folder: Path) -> int:
    if not folder.exists():
        raise UserError(f"{folder} does not exist.")
    if not (found := versions(folder)):
        raise UserError(f"{folder} holds no numbered version. Name the folder that `keras-qa export --out` wrote.")
    return found[-1]


def newest_record(folder: Path) -> VersionRecord | None:
    paths = [folder / str(version) / RECORD_FILE for version in versions(folder)[-1:]]
    return storage.read_document(paths[0], VersionRecord) if paths and paths[0].exists() else None


def read_ledger(folder: Path) -> Ledger:
    return storage.read_document(folder / LEDGER_FILE, Ledger) if (folder / LEDGER_FILE).exists() else Ledger()


def claim_version(folder: Path, model: str) -> int:
    """The next version's number. Call it while holding the folder's lock."""
    ledger = read_ledger(folder)
    version = max([0, *ledger.models, *versions(folder)]) + 1
    storage.write_document(folder / LEDGER_FILE, Ledger(models=ledger.models | {version: model}))
    return version
