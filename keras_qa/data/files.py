"""Opening users' files, compressed or not."""

import codecs
import contextlib
import gzip
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from keras_qa.errors import UserError
from keras_qa.storage import Path, reading

TEXT_KINDS = ".json", ".jsonl", ".ndjson", ".csv", ".tsv"
MAX_JSON_BYTES = 2 * 10**9


def kind_of(path: Path) -> str:
    """A file's ending in lower case, under any packing. A bare `.zip` goes by the file that it holds."""
    packing = path.suffix.lower()
    kind = path.with_suffix("").suffix.lower() if packing in (".gz", ".zip") else packing
    if packing == ".zip" and kind not in TEXT_KINDS:
        with open_binary(path) as member:
            if (kind := Path(member.name).suffix.lower()) not in TEXT_KINDS:
                raise UserError(f"{path} holds {member.name}, which is not JSON or CSV. Unpack it.")
    return kind


@contextlib.contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Opens a plain file, a `.gz`, or a `.zip` that holds one file."""
    with contextlib.ExitStack() as stack:
        file: Any = stack.enter_context(reading(path))
        try:
            if path.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.open(file))
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
                if len(names) != 1:
                    raise UserError(f"{path} holds {len(names)} files. Unpack it and name the one to read.")
                file = stack.enter_context(_member(archive, names[0]))
            yield file
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UserError(f"{path} cannot be unpacked: {error}") from error


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise zipfile.BadZipFile(error) from error


def read_json(path: Path) -> Any:
    check_size(path, path.stat().length, MAX_JSON_BYTES)
    content = bytearray()
    with open_binary(path) as file:
        while part := file.read(2**24):
            content += part
            check_size(path, len(content), MAX_JSON_BYTES)
    return _parse_json(content, path)


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value and its line's number."""
    with open_binary(path) as file:
        for number, line in enumerate(file, start=1):
            if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise UserError(f"{path} is UTF-16 text. Save the file as UTF-8.")
            if line.strip():
                yield number, _parse_json(line.rstrip(), path, number)


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(
            f"{path} holds more than {limit // 10**6:,} MB, the limit for a format that is read whole. "
            "Save it as JSON Lines, Parquet or CSV, which stream."
        )


def _parse_json(content: bytes | bytearray, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise UserError(f"{path}, {place}: not valid JSON ({error.msg}).") from error
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise UserError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise UserError(f"{path}: the JSON is nested too deeply, or has an endless number.") from error
