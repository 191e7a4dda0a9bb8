"""Cuts documents into passages."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from keras_qa.answer import Candidate, Finding
from keras_qa.data.sentences import sentence_starts

MERGED_CHARS = 1_000  # short paragraphs, such as headings and list items, join up to this length
LONGEST_CHARS = 4_000  # a longer paragraph is cut between sentences, and a longer sentence between words
SHOWN_CHARS = 250  # of a sentence, on each side of its answer

_ITEM = re.compile(r"\n(?=[ \t]*(?:[-*+|#]|\d+[.)]))|^#.*\n", re.MULTILINE)  # Markdown's lists, tables and headings
_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*\n)+")


class Passage(NamedTuple):
    file: str
    document: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.document[self.start : self.end]

    def locate(self, span: Candidate) -> Finding:
        """A span of this passage, placed in its file and its sentence."""
        bounds = sorted([*sentence_starts(self.text), *(m.end() for m in _ITEM.finditer(self.text)), len(self.text)])
        begin, end = bounds[bisect.bisect(bounds, span.start) - 1], bounds[bisect.bisect_left(bounds, span.end)]
        start = self.start + span.start
        line = self.document.count("\n", 0, start) + 1
        sentence = " ".join(self.text[max(begin, span.start - SHOWN_CHARS) : min(end, span.end + SHOWN_CHARS)].split())
        return Finding(span.answer, start, self.start + span.end, span.confidence, self.file, line, sentence)


def split_passages(file: str, document: str) -> list[Passage]:
    """Passages that do not overlap, and leave out only white space."""
    passages, start = [], 0
    for begin, end in _pieces(document):
        if end - start > MERGED_CHARS and begin - start > MERGED_CHARS / 4:
            passages.append(Passage(file, document, start, begin))
            start = begin
    passages.append(Passage(file, document, start, len(document)))
    return [passage for passage in passages if passage.text.strip()]


def _pieces(document: str) -> Iterator[tuple[int, int]]:
    """The ranges that stay whole."""
    breaks = [0, *(match.end() for match in _BLANK_LINES.finditer(document)), len(document)]
    for begin, end in itertools.pairwise(breaks):
        inner = sentence_starts(document[begin:end]) if end - begin > LONGEST_CHARS else [0]
        for first, last in itertools.pairwise([*(begin + start for start in inner), end]):
            while last - first > LONGEST_CHARS:
                cut = (
                    document.rfind(" ", first + LONGEST_CHARS // 2, first + LONGEST_CHARS) + 1 or first + LONGEST_CHARS
                )
                yield first, cut
                first = cut
            yield first, last
