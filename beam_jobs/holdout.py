"""Splits validation and test documents off the training files, by a stable hash."""

from collections.abc import Iterable
from typing import NamedTuple

import apache_beam as beam

from keras_qa import storage
from keras_qa.data.examples import Paragraph, to_utf8

SHARE = 0.1  # of the documents, for each of the two sets
MIN_TITLES = 20  # with fewer, each paragraph is its own document
FEW = 5


def stable_hash(text: str) -> float:
    """In [0, 1), and the same on every machine."""
    return int(storage.digest(to_utf8(text))[:12], 16) / 16**12


class Cuts(NamedTuple):
    """Documents that hash up to `dev` are validation data, and those from `test` up are test data."""

    by_title: bool
    dev: float
    test: float


class HoldOut(beam.PTransform):
    def __init__(self, splits: list[str]) -> None:
        super().__init__()
        self.splits = splits

    def expand(self, paragraphs: beam.PCollection) -> beam.PCollection:
        training = paragraphs | beam.FlatMapTuple(lambda split, p: [p] if split == "train" else [])
        titles = training | "Titles" >> beam.Map(lambda p: {p.title} - {""}) | beam.CombineGlobally(_some_titles)
        by_title = titles | beam.Map(lambda found: len(found) >= MIN_TITLES)
        hashes = training | "Hashes" >> beam.Map(
            lambda p, titled: [_hash(p, titled)], beam.pvalue.AsSingleton(by_title)
        )
        cuts = (
            hashes | beam.CombineGlobally(_extremes) | beam.Map(_cuts, beam.pvalue.AsSingleton(by_title), self.splits)
        )
        return paragraphs | beam.Map(_assign, beam.pvalue.AsSingleton(cuts))


def _some_titles(groups: Iterable[set[str]]) -> set[str]:
    return set(sorted(set().union(*groups))[:MIN_TITLES])


def _hash(paragraph: Paragraph, by_title: bool) -> float:
    return stable_hash((by_title and paragraph.title) or paragraph.context)


def _extremes(groups: Iterable[list[float]]) -> list[float]:
    """The lowest and the highest few distinct hashes."""
    hashes = sorted({value for group in groups for value in group})
    return sorted({*hashes[:FEW], *hashes[-FEW:]})


def _cuts(extremes: list[float], by_title: bool, splits: list[str]) -> Cuts:
    """Each set gets at least one document, and just one when documents are so few that training might get none."""
    share = SHARE if len(extremes) == 2 * FEW else 0
    dev = max(share, extremes[0]) if len(extremes) > 1 else -1
    test = min(1 - share, extremes[-1]) if len(extremes) > 2 and "test" in splits else 2
    return Cuts(by_title, dev, test)


def _assign(item: tuple[str, Paragraph], cuts: Cuts) -> tuple[str, Paragraph]:
    split, paragraph = item
    if split == "train":
        place = _hash(paragraph, cuts.by_title)
        split = "dev" if place <= cuts.dev else "test" if place >= cuts.test else "train"
    return split, paragraph
