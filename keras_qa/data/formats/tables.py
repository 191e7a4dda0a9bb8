"""CSV and TSV. In any table, the header is the first row that names a question and a context column."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from keras_qa.data.files import open_binary
from keras_qa.data.formats.rows import Row, column_name, named_row
from keras_qa.errors import UserError
from keras_qa.storage import Path

HEADER_ROWS = 50  # how far down the header may be
DELIMITERS = ",;\t|"
TEXT_COLUMNS = "question", "context", "answer"
NO_HEADER = "has no header row with the columns question and context. Give your columns those headings"

_OPEN_QUOTE = re.compile(r'"(?:[^"]|"")*+')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')

csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path) -> Iterator[Row]:
    with open_binary(path) as binary:
        lines = _checked(io.TextIOWrapper(binary, "utf-8-sig", errors="surrogateescape", newline=""), path)
        for number, line in enumerate(itertools.islice(lines, HEADER_ROWS), start=1):
            for delimiter in DELIMITERS:
                if is_header(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])):
                    table = _split(itertools.chain([line], lines), line, delimiter)
                    yield from table_rows(str(path), _numbered(table, number, path))
                    return
    raise UserError(f"{path} {NO_HEADER}.")


def _split(lines: Iterator[str], header: str, delimiter: str) -> Iterator[list[str]]:
    if delimiter != "\t":
        yield from csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=f"{delimiter} " in header)
        return
    for line in lines:  # some programs quote a TSV's cells; in others' a quote is just a character
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) == header.count("\t") + 1 and not _OPEN_QUOTE.fullmatch(cells[-1]):
            yield [quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell for cell in cells]
        else:
            yield next(csv.reader(itertools.chain([line], lines), delimiter="\t", strict=True))


def is_header(cells: Sequence[Any]) -> bool:
    return {"question", "context"} <= set(map(column_name, cells))


def table_rows(name: str, numbered: Iterator[tuple[int, Sequence[Any]]]) -> Iterator[Row]:
    """The first of `numbered` is the header. Repeats of it, and rows with none of the three texts, are passed over."""
    _, header = next(numbered)
    for number, cells in numbered:
        filled = [column for column, cell in enumerate(cells) if cell is not None and str(cell).strip()]
        if filled and not is_header(cells):
            if filled[-1] >= len(header):
                raise UserError(
                    f"{name}, row {number}: it has {filled[-1] + 1} cells, and the header has {len(header)}. "
                    "Give each column a heading, and put quotes around text that holds the separator."
                )
            if any(column_name(header[column]) in TEXT_COLUMNS for column in filled):
                yield named_row(f"{name}, row {number}", itertools.zip_longest(header, cells[: len(header)]))


def _checked(lines: Iterable[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(lines, start=1):
        try:
            line.encode()
        except UnicodeEncodeError:
            raise UserError(f'{path}, line {number}: not UTF-8 text. Save the file as "CSV UTF-8".') from None
        yield line


def _numbered(table: Iterable[list[str]], first: int, path: Path) -> Iterator[tuple[int, Sequence[str]]]:
    number = first - 1
    try:
        for number, cells in enumerate(table, start=first):
            yield number, cells
    except csv.Error as error:
        raise UserError(f"{path}, row {number + 1}: its quotes do not pair up ({error}).") from error
