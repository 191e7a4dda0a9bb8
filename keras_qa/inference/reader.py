"""A trained model that answers questions in Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import tensorflow as tf

from keras_qa.answer import Answer
from keras_qa.data.examples import to_utf8
from keras_qa.documents.answerer import Answerer, Pair, chunks
from keras_qa.inference import verdicts
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.columns import plain_values, rows_of
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.graph import Reading, ReadingGraph
from keras_qa.inference.sources import find_voters
from keras_qa.inference.voting import VotingGraph, vote_calibration
from keras_qa.models.base import build_model
from keras_qa.models.weights import set_weights
from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.text.tokens import Tensors

CHUNK_ROWS = 512

# A model that learned to abstain does so on these at once.
_UNANSWERABLE = [
    ("Who painted the ceiling?", "The ferry leaves the north pier twice a day in summer."),
    ("When was the treaty signed?", "Lichens grow slowly on bare rock and old walls."),
    ("How many moons does it have?", "The recipe calls for flour, butter and cold water."),
    ("Where is the factory?", "A sonnet is a short poem with a strict pattern of rhymes."),
]


class Reader(Answerer):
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
        return cls(graph, vote_calibration(calibrations))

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

    def ask_many(self, pairs: Iterable[Pair]) -> Iterator[Answer]:
        """Answers (question, context) pairs in order, in constant memory. A context may be of any length."""
        for chunk in chunks(pairs, CHUNK_ROWS):
            yield from answers_of(self.read(chunk), self.calibration)

    def _candidate_rows(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        return _rows(verdicts.candidates(self.read(pairs), self.calibration))

    def read(self, pairs: Sequence[Pair], gold: np.ndarray | None = None) -> Reading:
        """The graph's raw outputs for one chunk of pairs."""
        questions, contexts = (tf.constant([to_utf8(text) for text in side]) for side in zip(*pairs, strict=True))
        gold = np.zeros((len(pairs), 2), np.int32) if gold is None else gold
        return self._read(questions, contexts, self.calibration.knows_slot_zero, gold)

    def detect_abstention(self) -> None:
        """Switches abstention off for a model that answers even when the text is about something else."""
        abstentions = sum(answer.start < 0 for answer in self.ask_many(_UNANSWERABLE))
        self.calibration = Calibration(abstains=abstentions > len(_UNANSWERABLE) / 2)


def answers_of(reading: Reading, calibration: Calibration) -> list[Answer]:
    return [Answer(**row) for row in _rows(verdicts.answers(reading, calibration))]


def _rows(outputs: Tensors) -> list[dict[str, Any]]:
    return rows_of({name: plain_values(column.numpy()) for name, column in outputs.items()})
