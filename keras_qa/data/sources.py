"""The one way in for questions, whichever command asks."""

from collections.abc import Collection, Iterator

from keras_qa import storage
from keras_qa.data import tfds
from keras_qa.data.examples import Example, Paragraph, examples_of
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


def read_paragraphs(source: str, titles: Collection[str] = ()) -> Iterator[Paragraph]:
    """Reads a source that `locate` returned, or only its articles with these `titles`. Offsets are the file's own."""
    empty, absent = True, set(titles)
    for paragraph in tfds.read_tfds(source) if source.startswith(tfds.PREFIX) else read_squad(Path(source)):
        if paragraph.questions and (not titles or paragraph.title in titles):
            empty = False
            absent.discard(paragraph.title)
            yield paragraph
    if absent:
        raise UserError(f"{source} has no article with the title {min(absent)!r}, which the recipe asks for.")
    if empty:
        raise UserError(f"{source} holds no questions.")


def read_labelled(source: str) -> list[Example]:
    """Questions to score against."""
    examples = list(examples_of(read_paragraphs(locate(source))))
    for question, _ in examples:
        if question.answers is None:
            raise UserError(
                f"{source}, question {question.id}: it has no label to score against. "
                "Give it answers, or set is_impossible to true."
            )
    return examples
