"""Files that are never partial, stale or written by two runs at once."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import filelock
from etils import epath
from pydantic import BaseModel, ValidationError

from keras_qa.errors import UserError, first_problem

Path: TypeAlias = epath.Path
Identity = dict[str, Any]  # everything that an output depends on, as nested JSON
Document = TypeVar("Document", bound=BaseModel)

LOCK_FILE = ".lock"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to. It becomes `path` only if the block ends well."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # a full disk names no file by itself
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def scratch(locked_folder: Path) -> Iterator[Path]:
    """Yields an empty folder for unfinished work. Whatever is left in it, now or by a killed run, is removed."""
    folder = locked_folder / ".partial"
    folder.rmtree(missing_ok=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        folder.rmtree(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_document(path: Path, document: BaseModel) -> None:
    write_bytes(path, document.model_dump_json(indent=1).encode())


def read_document(path: Path, kind: type[Document]) -> Document:
    """Reads JSON that `write_document` wrote, and refuses a format version from a later release."""
    try:
        fields = json.loads(path.read_bytes())
        known = kind.model_fields.get("format_version")
        if known and fields["format_version"] > known.default:
            raise UserError(f"{path} has format version {fields['format_version']}. Upgrade keras-qa to read it.")
        return kind.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"{path} is damaged: {first_problem(error)}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged: {error}") from error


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


@contextlib.contextmanager
def _holding(lock_file: Path, output: Path) -> Iterator[None]:
    try:
        held = filelock.FileLock(os.fspath(lock_file), blocking=False).acquire()
    except filelock.Timeout:
        raise UserError(f"Another run is writing to {output}. Wait for it, or choose another --out.") from None
    with held:
        yield


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def fingerprint(identity: Identity) -> str:
    return digest(json.dumps(identity, sort_keys=True).encode())


def differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> list[str]:
    """What changed between two identities, such as `training.seed was 0 and is now 1`."""
    found = []
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            found += differences(was, now, f"{prefix}{key}.")
        elif was != now:
            found.append(f"{prefix}{key} was {json.dumps(was)} and is now {json.dumps(now)}")
    return found
