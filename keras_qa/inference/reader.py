"""A trained model that answers questions in Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import tensorflow as tf

from keras_qa.answer import CANDIDATES, OK, Answer, Candidate
from keras_qa.data.examples import to_utf8
from keras_qa.errors import UserError
from keras_qa.inference import verdicts
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.graph import Reading, ReadingGraph
from keras_qa.inference.sources import find_voters
from keras_qa.inference.voting import VotingGraph
from keras_qa.models.base import build_model
from keras_qa.models.weights import set_weights
from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.text.tokens import Tensors

CHUNK_ROWS = 512
CHUNK_CHARS = 1_000_000

# A model that learned to abstain does so on these at once.
_UNANSWERABLE = [
    ("Who painted the ceiling?", "The ferry leaves the north pier twice a day in summer."),
    ("When was the treaty signed?", "Lichens grow slowly on bare rock and old walls."),
    ("How many moons does it have?", "The recipe calls for flour, butter and cold water."),
    ("Where is the factory?", "A sonnet is a short poem with a strict pattern of rhymes."),
]


class Reader:
    """Finds the span of a text that answers a question, or says that there is none.

    >>> Reader.load().ask("Who keeps bees?", "Mira keeps bees in Tartu.")
    Answer(answer='Mira', start=0, end=4, ...)
    """

    def __init__(self, graph: ReadingGraph | VotingGraph, calibration: Calibration) -> None:
        self.graph, self.calibration = graph, calibration
        texts = tf.TensorSpec([None], tf.string)
        signature = texts, texts, tf.TensorSpec([], tf.bool), tf.TensorSpec([None, 2], tf.int32)
        self._read = tf.function(lambda *inputs: graph(*inputs), input_signature=signature, autograph=False)

    @classmethod
    def load(cls, *models: str | os.PathLike[str]) -> Self:
        """Loads a model folder, a checkpoint folder or `hf://owner/name`; or else the shipped model. Several vote."""
        return cls.from_sources(find_voters([os.fspath(model) for model in models]))

    @classmethod
    def from_sources(cls, sources: Sequence[ModelSource]) -> Self:
        readers = [cls._from_source(source) for source in sources]
        if len(readers) == 1:
            return readers[0]
        calibrations = tuple(reader.calibration for reader in readers)
        graph = VotingGraph(tuple(member for reader in readers for member in reader.graph.members), calibrations)
        return cls(graph, Calibration(abstains=any(each.abstains for each in calibrations)))

    @classmethod
    def _from_source(cls, source: ModelSource) -> Self:
        assert source.vocabulary and source.read_weights
        info = source.info
        model = build_model(info.settings.model, len(source.vocabulary.tokens))
        set_weights(model, source.read_weights())
        graph = ReadingGraph(model, build_tokenizer(source.vocabulary), info.settings.windows, info.longest_answer)
        reader = cls(graph, info.calibration)
        if source.imported:
            reader.detect_abstention()
        return reader

    def ask(self, question: str, context: str) -> Answer:
        """Answers one question. The context may be of any length."""
        return next(self.ask_many([(question, context)]))

    def ask_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Answer]:
        """Answers (question, context) pairs in order, many at a time and in constant memory."""
        for chunk in chunks(pairs):
            yield from answers_of(self.read(chunk), self.calibration)

    def candidates(self, question: str, context: str, top_k: int = 5) -> list[Candidate]:
        """The best distinct spans, best first, even where `ask` would abstain."""
        if not 1 <= top_k <= CANDIDATES:
            raise UserError(f"top_k must be between 1 and {CANDIDATES}.")
        outputs = verdicts.candidates(self.read([(question, context)]), self.calibration)
        if (status := outputs.pop("status").numpy()[0].decode()) != OK:
            raise UserError(f"The {status}.")
        spans = _rows({name: values[0, :top_k] for name, values in outputs.items()})
        return [Candidate(**span) for span in spans if span["start"] >= 0]

    def read(self, pairs: Sequence[tuple[str, str]], gold: np.ndarray | None = None) -> Reading:
        """The graph's raw outputs for one chunk of pairs."""
        questions, contexts = (tf.constant([to_utf8(text) for text in side]) for side in zip(*pairs, strict=True))
        gold = np.zeros((len(pairs), 2), np.int32) if gold is None else gold
        return self._read(questions, contexts, self.calibration.abstains, gold)

    def detect_abstention(self) -> None:
        """Switches abstention off for a model that answers even when the text is about something else."""
        abstentions = sum(answer.start < 0 for answer in self.ask_many(_UNANSWERABLE))
        self.calibration = Calibration(abstains=abstentions > len(_UNANSWERABLE) / 2)


def answers_of(reading: Reading, calibration: Calibration) -> list[Answer]:
    return [Answer(**row) for row in _rows(verdicts.answers(reading, calibration))]


def chunks(pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """Groups pairs: enough at a time to batch by length, and few enough to bound memory."""
    chunk: list[tuple[str, str]] = []
    chars = 0
    for question, context in pairs:
        chunk.append((question, context))
        chars += len(context)
        if len(chunk) == CHUNK_ROWS or chars >= CHUNK_CHARS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk


def _rows(columns: Tensors) -> list[dict[str, Any]]:
    values = [
        [v.decode() if isinstance(v, bytes) else v for v in column.numpy().tolist()] for column in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
