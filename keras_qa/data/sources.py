"""The one way in for questions, whichever command asks."""

import glob
from collections.abc import Collection, Iterable, Iterator

from keras_qa import storage
from keras_qa.answer import BlankAnswers
from keras_qa.console import note
from keras_qa.data import hub
from keras_qa.data.examples import Example, Paragraph, examples_of
from keras_qa.data.files import kind_of
from keras_qa.data.formats import hugging_face, tables, tfds, workbooks
from keras_qa.data.formats.json_files import read_json_file
from keras_qa.data.formats.rows import paragraphs_of
from keras_qa.errors import UserError
from keras_qa.storage import Path

ROW_READERS = {
    ".jsonl": hugging_face.read_lines,
    ".ndjson": hugging_face.read_lines,
    ".parquet": hugging_face.read_parquet,
    ".csv": tables.read_delimited,
    ".tsv": tables.read_delimited,
    ".xlsx": workbooks.read_workbook,
}


def expand(pattern: str) -> list[str]:
    """The files that a glob matches, in order. Any other name stands for itself."""
    if not glob.has_magic(pattern) or Path(pattern).exists():
        return [pattern]
    if storage.is_remote(pattern):
        found = sorted(map(str, Path(pattern).parent.glob(Path(pattern).name)))
    else:
        found = sorted(glob.glob(pattern, recursive=True))
    if not found:
        raise UserError(f"No file matches {pattern}.")
    return found


def locate(source: str, tfds_split: str = "validation") -> str:
    """Checks that a source exists, and returns its full name."""
    if source.startswith(tfds.PREFIX):
        return tfds.with_split(source, tfds_split)
    if Path(source).is_dir():
        raise UserError(f"{source} is a folder. Name a file.")
    if not Path(source).exists():
        raise UserError(f"{source} does not exist.")
    return source


def source_digest(source: str) -> str:
    """Changes when the content does, and not when a local file moves."""
    return source if source.startswith((tfds.PREFIX, hub.PREFIX)) else storage.file_digest(Path(source))


def read_paragraphs(
    source: str, titles: Collection[str] = (), blank_answers: BlankAnswers | None = None
) -> Iterator[Paragraph]:
    """Reads a source that `locate` returned, or only its articles with these `titles`. Offsets are the file's own."""
    empty, absent = True, set(titles)
    for paragraph in _read(source, blank_answers):
        if paragraph.questions and (not titles or paragraph.title in titles):
            empty = False
            absent.discard(paragraph.title)
            yield paragraph
    if absent:
        raise UserError(f"{source} has no article with the title {min(absent)!r}, which the recipe asks for.")
    if empty:
        raise UserError(f"{source} holds no questions.")


def read_labelled(source: str, blank_answers: BlankAnswers | None = None) -> list[Example]:
    return labelled_examples(source, read_paragraphs(locate(source), blank_answers=blank_answers))


def labelled_examples(source: str, paragraphs: Iterable[Paragraph]) -> list[Example]:
    """The questions that can be scored."""
    examples = list(examples_of(paragraphs))
    labelled = [example for example in examples if example.question.answers is not None]
    if len(labelled) < len(examples):
        first = next(question.id for question, _ in examples if question.answers is None)
        if not labelled:
            raise UserError(f"{source}, question {first}: it has no label to score against, and nor has any other.")
        note(f"{len(examples) - len(labelled):,} questions have no label and are not scored, such as {first!r}.")
    return labelled


def _read(source: str, blank_answers: BlankAnswers | None) -> Iterator[Paragraph]:
    if source.startswith(tfds.PREFIX):
        return tfds.read_tfds(source)
    path = Path(source)
    kind = kind_of(path)
    if kind in ROW_READERS:
        return paragraphs_of(ROW_READERS[kind](path), blank_answers)
    if kind == ".json":
        return read_json_file(path, blank_answers)
    raise UserError(f"{source}: the name of a file of questions ends in one of .json, {', '.join(ROW_READERS)}.")
