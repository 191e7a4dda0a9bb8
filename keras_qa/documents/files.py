"""Finds and reads text and Markdown files."""

import os
from collections.abc import Iterable
from pathlib import Path

from keras_qa.errors import UserError

SUFFIXES = (".txt", ".text", ".md", ".markdown")
MAX_BYTES = 100 * 10**6


def read_texts(paths: Iterable[str | os.PathLike[str]]) -> dict[str, str]:
    """Each file's text by its name, with its line ends untouched."""
    files = {file.resolve(): file for path in paths for file in _files(Path(path))}.values()
    if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
        raise UserError(f"These files hold {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB. Name fewer.")
    return {str(file): _text(file) for file in files}


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist. To ask about a text itself, use --context.")
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise UserError(f"{path} holds no text or Markdown file ({', '.join(SUFFIXES)}).")
    return found


def _text(file: Path) -> str:
    problem = UserError(f"{file} is not UTF-8 text. Save or convert it as UTF-8 text or Markdown.")
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise problem from None
    if text.count("\0") > len(text) / 4:  # UTF-16 without its mark, or binary
        raise problem
    return text
