"""Opening users' files, compressed or not."""

import contextlib
import gzip
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from keras_qa.errors import UserError
from keras_qa.storage import Path


@contextlib.contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Opens a plain file, a `.gz`, or a `.zip` that holds one file."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        try:
            if path.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.open(file))
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                if len(names := archive.namelist()) != 1:
                    raise UserError(f"{path} holds {len(names)} files. Unpack it and name the one to read.")
                file = stack.enter_context(archive.open(names[0]))
            yield file
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UserError(f"{path} cannot be unpacked: {error}") from error


def read_json(path: Path) -> Any:
    with open_binary(path) as file:
        return parse_json(file.read(), path)


def parse_json(content: bytes, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise UserError(f"{path}, {place}: not valid JSON ({error.msg}).") from error
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise UserError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from error
    except RecursionError as error:
        raise UserError(f"{path}: the JSON is nested too deeply.") from error
