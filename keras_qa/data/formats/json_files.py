"""A `.json` file may be SQuAD, a Label Studio export, a list of rows, or JSON Lines under the wrong name."""

import contextlib
import json
from collections.abc import Iterator

from keras_qa.answer import BlankAnswers
from keras_qa.data.examples import Paragraph
from keras_qa.data.files import open_binary, read_json
from keras_qa.data.formats.hugging_face import read_lines
from keras_qa.data.formats.label_studio import read_tasks
from keras_qa.data.formats.rows import column_name, paragraphs_of, record_row
from keras_qa.data.formats.squad import read_articles
from keras_qa.errors import UserError
from keras_qa.storage import Path

FIRST_LINE_BYTES = 2**22


def read_json_file(path: Path, blank_answers: BlankAnswers | None) -> Iterator[Paragraph]:
    if _starts_with_a_row(path):
        return paragraphs_of(read_lines(path), blank_answers)
    document = read_json(path)
    entries = document.get("data") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise UserError(f'{path} is not SQuAD JSON, which has a top-level "data" list, nor a list of rows or tasks.')
    first = entries[0] if entries and isinstance(entries[0], dict) else {}
    if isinstance(first.get("data"), dict):
        return paragraphs_of(read_tasks(entries, path), blank_answers)
    if "annotation_id" in first:
        raise UserError(f"{path} is Label Studio's JSON-MIN, which leaves out too much. Export the project as JSON.")
    if _is_row(first):
        rows = (record_row(f"{path}, row {number}", entry) for number, entry in enumerate(entries, start=1))
        return paragraphs_of(rows, blank_answers)
    return read_articles(entries, path)


def _is_row(entry: object) -> bool:
    return isinstance(entry, dict) and "question" in map(column_name, entry)


def _starts_with_a_row(path: Path) -> bool:
    with open_binary(path) as file, contextlib.suppress(ValueError, RecursionError):
        return _is_row(json.loads(file.readline(FIRST_LINE_BYTES)))
    return False
