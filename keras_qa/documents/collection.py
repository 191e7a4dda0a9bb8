"""Documents, indexed once for any number of questions."""

import os
import re
from collections.abc import Mapping
from typing import Self

import numpy as np

from keras_qa.documents.files import read_texts
from keras_qa.documents.passages import Passage, split_passages
from keras_qa.errors import UserError
from keras_qa.runtime import quiet_logs

SHORTLIST = 8
STEM_CHARS = 6

_TERM = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")


class Documents:
    """Texts by name. `Documents.read("notes/", "faq.md")` reads them from files and folders."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        quiet_logs()  # bm25s imports JAX if it is installed, and JAX would set the level
        import bm25s

        self.passages = [passage for name, text in texts.items() for passage in split_passages(name, text)]
        if not self.passages:
            raise UserError(f"There is no text to read in {', '.join(texts) or 'these documents'}.")
        self._index = bm25s.BM25()
        self._index.index([_terms(passage.text) for passage in self.passages], show_progress=False)

    @classmethod
    def read(cls, *paths: str | os.PathLike[str]) -> Self:
        return cls(read_texts(paths))

    def shortlist(self, question: str) -> tuple[list[Passage], np.ndarray]:
        """The passages worth reading, and the chance of each being the one that the question is about.

        A BM25 score stands for log odds of relevance, so the chances are the scores' softmax.
        """
        scores = self._index.get_scores(_terms(question))
        best = np.argsort(-scores, kind="stable")[:SHORTLIST]
        odds = np.exp(scores[best] - scores[best[0]], dtype=np.float64)
        return [self.passages[number] for number in best], odds / odds.sum()


def _terms(text: str) -> list[str]:
    """The first letters of each word, which do for a stem in any language. Never empty, which BM25 refuses."""
    return [term[:STEM_CHARS] for term in _TERM.findall(text.lower())] or ["?"]
