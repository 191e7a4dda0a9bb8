"""Word vectors in the text formats of GloVe and word2vec."""

import codecs
import itertools
import re
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keras_qa.data.files import open_binary
from keras_qa.errors import UserError
from keras_qa.storage import Path

BATCH_LINES = 4_096

_HEADER = re.compile(rb"(\d+) (\d+)")  # word2vec's count and width
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(rb"[-+]?(\d*\.\d+([eE][-+]?\d+)?|\d+[eE][-+]\d+)")


class Entry(NamedTuple):
    line: int
    word: str
    values: bytes  # not parsed yet


def read_vectors(path: Path, wanted: Container[str], frequent: int) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` words and of the file's first `frequent` words, in the file's order."""
    chosen = (entry for rank, entry in enumerate(_entries(path)) if rank < frequent or entry.word in wanted)
    vectors: dict[str, np.ndarray] = {}
    batches = itertools.batched(chosen, BATCH_LINES, strict=False)
    with ThreadPoolExecutor(1) as pool:  # Arrow parses numbers while Python reads lines
        for words, parsed in pool.map(lambda batch: ([entry.word for entry in batch], _parsed(batch, path)), batches):
            for word, vector in zip(words, parsed, strict=True):
                vectors.setdefault(word, vector)
    return vectors


def _parsed(entries: Sequence[Entry], path: Path) -> np.ndarray:
    try:
        numbers = pc.split_pattern(pa.array([entry.values for entry in entries], pa.binary()), " ").flatten()
        vectors = numbers.cast(pa.float32()).to_numpy().reshape(len(entries), -1)
        if np.isfinite(vectors).all():
            return vectors
        problem = "finite"
    except pa.ArrowInvalid:
        problem = "all numbers"
    if len(entries) == 1:
        raise UserError(f"{path}, line {entries[0].line}: the vector of {entries[0].word!r} is not {problem}.")
    return np.concatenate([_parsed([entry], path) for entry in entries])  # to find the line


def _entries(path: Path) -> Iterator[Entry]:
    """A key may hold spaces, as some in GloVe 840B do."""
    width, promised, count = 0, None, 0
    with open_binary(path) as file:
        for number, raw in enumerate(file, start=1):
            line = raw.removeprefix(codecs.BOM_UTF8).rstrip().replace(b"\t", b" ")
            if not line:
                continue
            if not width:
                if b"\r" in line:
                    raise UserError(f"{path} has lines that end in a carriage return alone. Save it with line feeds.")
                if header := _HEADER.fullmatch(line):
                    promised, width = map(int, header.groups())
                    continue
                width = len(list(itertools.takewhile(_NUMBER.fullmatch, line.split(b" ")[:0:-1])))
                if not width or any(map(_FRACTION.fullmatch, line.split(b" ")[1:-width])):
                    raise UserError(f"{path}, line {number}: expected a word and its numbers, as UTF-8 text.")
            spaces = line.count(b" ")
            *key, values = line.split(b" ", max(spaces - width, 0) + 1)
            if spaces < width or (len(key) > 1 and (not key[-1] or _FRACTION.fullmatch(key[-1]))):
                raise UserError(f"{path}, line {number}: expected a word and {width} numbers, and found {spaces}.")
            count += 1
            yield Entry(number, b" ".join(key).decode(errors="replace"), values)
    if promised is not None and count < promised:
        raise UserError(f"{path} is cut short: its first line promises {promised} vectors, and it has {count}.")
