"""The one way in for questions, whichever command asks."""

from collections.abc import Iterator

from keras_qa import storage
from keras_qa.data import tfds
from keras_qa.data.examples import Paragraph
from keras_qa.data.squad import read_squad
from keras_qa.errors import UserError
from keras_qa.storage import Path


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
    """Changes when the content does, and not when the file moves."""
    return source if source.startswith(tfds.PREFIX) else storage.file_digest(Path(source))


def read_paragraphs(source: str) -> Iterator[Paragraph]:
    """Reads a source that `locate` returned. Offsets are as the file gives them."""
    empty = True
    for paragraph in tfds.read_tfds(source) if source.startswith(tfds.PREFIX) else read_squad(Path(source)):
        if paragraph.questions:
            empty = False
            yield paragraph
    if empty:
        raise UserError(f"{source} holds no questions.")
