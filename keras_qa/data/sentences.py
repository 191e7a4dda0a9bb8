"""Sentences, found well enough to cut training windows and passages."""

import functools
import re

_BREAK = re.compile(r"""[.!?](?<!\b[A-Z].)["'”’)\]]*\s+(?=[^a-z\s])|[。！？]|\n\s*\n""")
_WORD = re.compile(r"\w+")


def sentence_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _BREAK.finditer(text) if match.end() < len(text))]


class Sentences:
    def __init__(self, text: str) -> None:
        self.text, self.starts = text, sentence_starts(text)

    @functools.cached_property
    def _words(self) -> list[set[str]]:
        return [_words(self.text[start:end]) for start, end in zip(self.starts, [*self.starts[1:], None], strict=True)]

    def closest(self, question: str) -> int:
        """The start of the sentence that shares most words with the question."""
        asked = _words(question)
        shared = [len(asked & words) for words in self._words]
        return self.starts[shared.index(max(shared))]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
