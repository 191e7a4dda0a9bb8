"""Questions as every reader returns them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Gold(NamedTuple):
    text: str
    start: int | None  # in code points; a file's own may be wrong or missing


class Question(NamedTuple):
    id: str
    text: str
    answers: tuple[Gold, ...] | None  # empty: the context has no answer; None: not labelled

    @property
    def span(self) -> tuple[int, int]:
        """Where the first answer of an aligned question stands. With no answer, the span is empty."""
        if not self.answers:
            return 0, 0
        text, start = self.answers[0]
        assert start is not None
        return start, start + len(text)


class Paragraph(NamedTuple):
    title: str
    context: str
    questions: tuple[Question, ...]


class Example(NamedTuple):
    question: Question
    context: str


def examples_of(paragraphs: Iterable[Paragraph]) -> Iterator[Example]:
    return (Example(question, paragraph.context) for paragraph in paragraphs for question in paragraph.questions)


def to_utf8(text: str) -> bytes:
    """Lone surrogates become invalid UTF-8, which the graph refuses row by row."""
    return text.encode(errors="surrogatepass")
