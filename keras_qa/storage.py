"""Files that are never partial or stale, on a disk or in a bucket."""

import contextlib
import hashlib
import json
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from typing import IO, Any

from etils.epath import Path as Path
from pydantic import BaseModel, ValidationError

from keras_qa.errors import UserError, first_problem

type Identity = dict[str, Any]  # everything that an output depends on, as nested JSON


def is_remote(path: Path | str) -> bool:
    return "://" in str(path)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file as Python would. One in a bucket is copied first: TensorFlow's handle is no full file object."""
    with path.open("rb") as file:
        if not is_remote(path):
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy, 2**24)
            copy.seek(0)
            yield copy


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a local name to write to. It becomes `path` only if the block ends well."""
    if is_remote(path):  # where an upload appears whole or not at all
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder) / path.name
            (Path(folder) / path.name).copy(path, overwrite=True)
        return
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
    partial = locked_folder / ".partial"
    partial.rmtree(missing_ok=True)
    folder = partial / uuid.uuid4().hex[:8]  # a Dataflow job may outlive the run that started it
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        partial.rmtree(missing_ok=True)


def move_folder(folder: Path, target: Path, last: str) -> None:
    """In one step on a disk. A bucket moves a file at a time, and ends with `last`, which marks the folder whole."""
    if not is_remote(folder):
        folder.rename(target)
        return

    def files(under: Path) -> list[Path]:
        return [file for child in under.iterdir() for file in (files(child) if child.is_dir() else [child])]

    for file in sorted(files(folder), key=lambda file: file.name == last):
        moved = target / file.relative_to(folder)
        moved.parent.mkdir(parents=True, exist_ok=True)
        file.replace(moved)
    folder.rmtree(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_document(path: Path, document: BaseModel) -> None:
    write_bytes(path, document.model_dump_json(indent=1).encode())


def read_document[Document: BaseModel](path: Path, kind: type[Document]) -> Document:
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


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Of a local file's content. One in a bucket is known by its name, size and time, so that nothing is read."""
    if is_remote(path):
        stat = path.stat()
        return digest(f"{path} {stat.length} {stat.mtime}".encode())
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
