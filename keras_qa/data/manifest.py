"""A folder of prepared data. Its manifest is written last, so a folder without one is unfinished."""

import collections
import functools
import io
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from keras_qa import storage
from keras_qa.config.recipe import Recipe
from keras_qa.errors import UserError
from keras_qa.storage import Identity, Path
from keras_qa.text.vocabulary import VOCABULARY_FILE, Vocabulary

MANIFEST_FILE = "manifest.json"
VECTORS_FILE = "vectors.npy"


class Split(BaseModel):
    shards: dict[str, int] = {}  # each file's size in bytes
    paragraphs: int = 0
    questions: int = 0
    unanswerable: int = 0
    context_tokens: int = 0  # summed over questions
    answer_lengths: collections.Counter[int] = collections.Counter()  # how many answers have each number of tokens

    def __add__(self, other: Split) -> Split:
        sums = {name: value + getattr(other, name) for name, value in self if name != "shards"}
        return Split(shards=dict(sorted((self.shards | other.shards).items())), **sums)


class Manifest(BaseModel):
    format_version: int = 1
    identity: Identity
    files: Recipe | None = None  # where the questions and vectors were, for the recipe that a search writes
    splits: dict[str, Split]  # train, dev and perhaps test
    counters: dict[str, int]
    skipped: dict[str, list[str]]  # the ids of the first skipped questions, by reason

    @property
    def fingerprint(self) -> str:
        return storage.fingerprint(self.identity)


@dataclass(frozen=True)
class PreparedData:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> PreparedData:
        if not (folder / MANIFEST_FILE).exists():
            raise UserError(f"{folder} holds no finished data. Run `keras-qa prepare` with --out {folder}.")
        manifest = storage.read_document(folder / MANIFEST_FILE, Manifest)
        for split in manifest.splits.values():
            for name, size in split.shards.items():
                if not (folder / name).exists() or (folder / name).stat().length != size:
                    raise UserError(f"{folder / name} is missing or changed. Delete {folder} and prepare it again.")
        return cls(folder, manifest)

    def shards(self, split: str) -> list[str]:
        return [str(self.folder / name) for name in self.manifest.splits[split].shards]

    @functools.cached_property
    def vocabulary(self) -> Vocabulary:
        return storage.read_document(self.folder / VOCABULARY_FILE, Vocabulary)

    def vectors(self) -> np.ndarray | None:
        """Pretrained word vectors [vocabulary, width], if `prepare` was given any."""
        if self.manifest.identity["vectors"] is None:
            return None
        try:
            return np.load(io.BytesIO((self.folder / VECTORS_FILE).read_bytes()))
        except (ValueError, EOFError) as error:
            raise UserError(f"{self.folder / VECTORS_FILE} is damaged. Prepare the data again.") from error


def refuse_data_folder(out: Path) -> None:
    """A model written there would replace the data's vocabulary."""
    if (out / MANIFEST_FILE).exists():
        raise UserError(f"{out} holds prepared data. Choose another --out.")
