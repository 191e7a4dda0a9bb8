"""Word vectors in the text formats of GloVe and word2vec."""

import codecs
import itertools
import re
from collections.abc import Container, Iterator

import numpy as np

from keras_qa.data.files import open_binary
from keras_qa.errors import UserError
from keras_qa.storage import Path

_HEADER = re.compile(rb"(\d+) (\d+)")  # word2vec's count and width
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(rb"[-+]?\d*\.\d+([eE][-+]?\d+)?")


def read_vectors(path: Path, wanted: Container[str], frequent: int) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` words and of the file's first `frequent` words, in the file's order."""
    vectors: dict[str, np.ndarray] = {}
    for rank, (line, word, values) in enumerate(_entries(path)):
        if (rank < frequent or word in wanted) and word not in vectors:
            try:
                vectors[word] = np.loadtxt([values], np.float32, comments=None, ndmin=1)
            except ValueError:
                raise UserError(f"{path}, line {line}: the vector of {word!r} is not all numbers.") from None
            if not np.isfinite(vectors[word]).all():
                raise UserError(f"{path}, line {line}: the vector of {word!r} is not finite.")
    return vectors


def _entries(path: Path) -> Iterator[tuple[int, str, bytes]]:
    """Each line's number, key and unparsed values. A key may hold spaces, as some in GloVe 840B do."""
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
                if not width:
                    raise UserError(f"{path}, line {number}: expected a word and its numbers, as UTF-8 text.")
            spaces = line.count(b" ")
            *key, values = line.split(b" ", max(spaces - width, 0) + 1)
            if spaces < width or (len(key) > 1 and (not key[-1] or _FRACTION.fullmatch(key[-1]))):
                raise UserError(f"{path}, line {number}: expected a word and {width} numbers, and found {spaces}.")
            count += 1
            yield number, b" ".join(key).decode(errors="replace"), values
    if promised is not None and count < promised:
        raise UserError(f"{path} is cut short: its first line promises {promised} vectors, and it has {count}.")
