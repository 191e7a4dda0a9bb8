"""CSV, TSV and xlsx. The header is the first row that names a question and a context column."""

import csv
import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from keras_qa.data.files import check_size, open_binary
from keras_qa.data.formats.rows import Row, column_name, named_row
from keras_qa.errors import UserError
from keras_qa.storage import Path

HEADER_ROWS = 50  # how far down the header may be
DELIMITERS = ",;\t|"
MAX_WORKBOOK_BYTES = 200 * 10**6
NO_HEADER = "has no header row with the columns question and context. Give your columns those headings"

csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path) -> Iterator[Row]:
    with open_binary(path) as binary:
        lines = _checked(io.TextIOWrapper(binary, "utf-8-sig", errors="surrogateescape", newline=""), path)
        for number, line in enumerate(itertools.islice(lines, HEADER_ROWS), start=1):
            for delimiter in DELIMITERS:
                if _is_header(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])):
                    spaced = f"{delimiter} " in line and delimiter != "\t"
                    table = csv.reader(
                        itertools.chain([line], lines), delimiter=delimiter, strict=True, skipinitialspace=spaced
                    )
                    yield from _rows(str(path), _numbered(table, number, path))
                    return
    raise UserError(f"{path} {NO_HEADER}.")


def read_workbook(path: Path) -> Iterator[Row]:
    import openpyxl

    check_size(path, path.stat().length, MAX_WORKBOOK_BYTES)
    try:
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UserError(f"{path} is not an xlsx workbook: {error}") from error
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    sheets = [s for s in book.worksheets if any(map(_is_header, itertools.islice(s.values, HEADER_ROWS)))]
    if len(sheets) != 1:
        names = ", ".join(repr(sheet.title) for sheet in sheets)
        raise UserError(
            f"{path} has questions on several sheets ({names}). Keep one." if sheets else f"{path} {NO_HEADER}."
        )
    cells = enumerate(([_shown(cell) for cell in row] for row in sheets[0].rows), start=1)
    yield from _rows(str(path), itertools.dropwhile(lambda row: not _is_header(row[1]), cells))


def _is_header(cells: Sequence[Any]) -> bool:
    return {"question", "context"} <= set(map(column_name, cells))


def _rows(name: str, numbered: Iterator[tuple[int, Sequence[Any]]]) -> Iterator[Row]:
    """The first of `numbered` is the header. Repeats of it, and rows with none of the three texts, are passed over."""
    _, header = next(numbered)
    for number, cells in numbered:
        filled = [column for column, cell in enumerate(cells) if cell is not None and str(cell).strip()]
        if filled and not _is_header(cells):
            if filled[-1] >= len(header):
                raise UserError(
                    f"{name}, row {number}: it has {filled[-1] + 1} cells, and the header has {len(header)}. "
                    "Give each column a heading, and put quotes around text that holds the separator."
                )
            if any(column_name(header[column]) in ("question", "context", "answer") for column in filled):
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


def _shown(cell: Any) -> Any:
    """A spreadsheet stores a typed 25% as 0.25."""
    is_share = type(cell.value) in (int, float) and "%" in cell.number_format
    return f"{100 * cell.value:.12g}%" if is_share else cell.value
