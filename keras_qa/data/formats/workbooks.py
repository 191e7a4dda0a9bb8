"""xlsx workbooks, read as a person sees them: with merged cells and number formats."""

import functools
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from keras_qa.data.files import check_size
from keras_qa.data.formats.rows import Row, column_name
from keras_qa.data.formats.tables import HEADER_ROWS, NO_HEADER, TEXT_COLUMNS, is_header, table_rows
from keras_qa.errors import UserError
from keras_qa.storage import Path

MAX_BYTES = 50 * 10**6

# In a number format: the digits' pattern; text in quotes, escaped or a currency; layout and colours; any other sign.
_FORMAT_PART = re.compile(r'([#0][#0,]*(?:\.[#0]+)?)|"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|[_*].|\[[^]]*]|(.)')


def read_workbook(path: Path) -> Iterator[Row]:
    check_size(path, path.stat().length, MAX_BYTES)
    headed = [(sheet, top) for sheet in _load(path, values=True).worksheets if (top := _header_row(sheet))]
    filled = [(sheet, top) for sheet, top in headed if sheet.max_row > top] or headed[:1]
    if not filled:
        raise UserError(f"{path} {NO_HEADER}.")
    if len(filled) > 1:
        names = ", ".join(repr(sheet.title) for sheet, _ in filled)
        raise UserError(f"{path} has questions on several sheets ({names}). Keep one.")
    return table_rows(str(path), _numbered(path, *filled[0]))


def _load(path: Path, values: bool) -> Any:
    """With each formula's last result, or else with the formula."""
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=values)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, OSError, SyntaxError) as error:
        raise UserError(f"{path} is not an xlsx workbook: {error}") from error


def _header_row(sheet: Any) -> int | None:
    rows = enumerate(itertools.islice(sheet.values, HEADER_ROWS), start=1)
    return next((number for number, cells in rows if is_header(cells)), None)


def _numbered(path: Path, sheet: Any, top: int) -> Iterator[tuple[int, list[Any]]]:
    """The header and the rows below it."""
    from openpyxl.utils.escape import unescape

    formulas = functools.cache(lambda: _load(path, values=False)[sheet.title])
    is_text = [column_name(cell.value) in TEXT_COLUMNS for cell in sheet[top]]
    merged = {
        (row, area.min_col): area.start_cell
        for area in sheet.merged_cells.ranges
        for row in range(area.min_row, area.max_row + 1)
    }

    def shown(cell: Any) -> Any:
        cell = merged.get((cell.row, cell.column), cell)
        if not is_text[cell.column - 1]:
            return cell.value
        if cell.value is None and cell.data_type == "n" and formulas().cell(cell.row, cell.column).data_type == "f":
            raise UserError(f"{path}, row {cell.row}: a formula has no stored result. Open the file and save it.")
        if isinstance(cell.value, str):
            return unescape(cell.value)
        return _formatted(cell.value, cell.number_format) if type(cell.value) in (int, float) else cell.value

    for number, cells in enumerate(sheet.iter_rows(min_row=top), start=top):
        yield number, list(map(shown, cells))


def _formatted(value: float, number_format: str) -> str | float:
    """A spreadsheet stores a typed $1,200 as 1200 and 25% as 0.25, and keeps the rest in the cell's format."""
    parts = _FORMAT_PART.findall(number_format.partition(";")[0])
    patterns = [pattern for pattern, *_ in parts if pattern]
    if len(patterns) != 1:  # General, a fraction or a power of ten
        return value
    whole, _, decimals = patterns[0].partition(".")
    size = abs(value) * (100 if any(part[-1] == "%" for part in parts) else 1)
    width = whole.count("0") + (len(decimals) + 1 if decimals else 0)
    digits = f"{size:0{width}{',' * (',' in whole)}.{len(decimals)}f}"
    return "-" * (value < 0) + "".join(digits if pattern else "".join(text) for pattern, *text in parts).strip()
