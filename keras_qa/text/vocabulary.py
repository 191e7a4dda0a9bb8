"""A tokenizer as data. Prepared data and model folders both store one."""

from typing import Literal

from keras_qa import storage
from keras_qa.config.base import Frozen

VOCABULARY_FILE = "vocabulary.json"
RESERVED_WORDS = ["<padding>", "<unknown>"]
UNKNOWN_WORD = 1


class Vocabulary(Frozen):
    kind: Literal["words", "wordpiece", "bpe"]
    tokens: list[str]  # a token's id is its place here
    merges: list[tuple[str, str]] = []  # BPE only, best first
    lowercase: bool = False  # WordPiece only; strips accents too

    @property
    def fingerprint(self) -> str:
        return storage.fingerprint(self.model_dump())
