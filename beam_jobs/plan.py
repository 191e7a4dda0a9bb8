"""What one job reads, and how."""

from dataclasses import dataclass

from keras_qa.answer import BlankAnswers
from keras_qa.config.settings import VocabularyConfig
from keras_qa.storage import Identity
from keras_qa.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Plan:
    sources: dict[str, list[str]]  # by split; `dev` and `test` may be absent
    vectors: str | None
    vocabulary: Vocabulary | VocabularyConfig  # a model's own, or the rules for making one
    identity: Identity
    dev_titles: tuple[str, ...] = ()  # if any, the other articles of `dev` are left out
    blank_answers: BlankAnswers | None = None

    @property
    def held_out(self) -> list[str]:
        """The splits to take out of the training files."""
        return [] if "dev" in self.sources else [split for split in ("dev", "test") if split not in self.sources]
