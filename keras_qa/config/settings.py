"""Everything that decides what a run does, but for its files."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from keras_qa.config.architectures import Architecture, EncoderConfig, QANetConfig
from keras_qa.config.base import Frozen, Rate, Share

MARKER_TOKENS = 4  # the most that an encoder puts around a question and a window
# Training settings that suit a run to its machine. They may change when it resumes.
MACHINE_SETTINGS = {"accumulation", "mixed_precision", "xla", "profile", "checkpoint_minutes"}


class VocabularyConfig(Frozen):
    """How `prepare` chooses the words of a new model."""

    frequent_vectors: NonNegativeInt = 100_000  # the vector file's first words are kept, in training or not
    min_count: PositiveInt = 2  # without a vector file, a rarer training word is unknown


class WindowConfig(Frozen):
    """How much text the model sees at once, in tokens."""

    size: PositiveInt = 400
    overlap: NonNegativeInt = 100
    question_size: PositiveInt = 120  # a longer question is read by its two ends

    @model_validator(mode="after")
    def _windows_advance(self) -> Self:
        if self.overlap >= self.size:
            raise ValueError(f"overlap ({self.overlap}) must be smaller than size ({self.size})")
        return self


class TrainingConfig(Frozen):
    epochs: PositiveInt | PositiveFloat | None = 4
    minutes: PositiveFloat | None = None
    batch_size: PositiveInt = 32  # over all devices; doubled on short windows
    accumulation: PositiveInt = 1  # each device takes its rows in this many turns: the same step in less memory
    optimizer: Literal["adamw", "adadelta"] = "adamw"
    learning_rate: PositiveFloat = 4e-3
    beta1: Rate = 0.9
    beta2: Rate = 0.98
    weight_decay: NonNegativeFloat = 0.0  # decoupled, as in AdamW
    l2: NonNegativeFloat = 0.0  # added to the gradient, as in QANet's recipe
    clip_norm: PositiveFloat = 5.0
    warmup_steps: NonNegativeInt = 30
    warmup: Literal["linear", "logarithmic"] = "linear"
    decay_share: Share = 0.6  # the rate falls linearly to zero over this last share of the budget
    ema_decay: Rate = 0.999  # 0 turns the moving average off
    curriculum_share: Share = 0.7  # this first share of the budget trains on short windows
    short_window: PositiveInt = 40
    mixed_precision: bool | None = None  # steps compute in bfloat16; by default, where that is quicker
    xla: bool = False
    profile: bool = False
    checkpoint_minutes: PositiveFloat = 3.0
    seed: int = Field(default=0, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if (self.epochs is None) == (self.minutes is None):
            raise ValueError("give either epochs or minutes")
        return self


class Settings(Frozen):
    model: Architecture
    vocabulary: VocabularyConfig = VocabularyConfig()
    windows: WindowConfig = WindowConfig()
    training: TrainingConfig = TrainingConfig()

    def by_name(self) -> dict[str, Any]:
        """Every setting, without its section."""
        return {name: value for section in self.model_dump().values() for name, value in section.items()}

    @model_validator(mode="after")
    def _window_fits_positions(self) -> Self:
        needed = self.windows.size + self.windows.question_size + MARKER_TOKENS
        if isinstance(self.model, EncoderConfig) and needed > self.model.positions:
            raise ValueError(
                f"a window and a question need {needed} positions, and the encoder has {self.model.positions}"
            )
        return self

    @model_validator(mode="after")
    def _memory_is_trained(self) -> Self:
        segment = self.model.segment if isinstance(self.model, QANetConfig) else None
        shortest = (
            min(self.training.short_window, self.windows.size) if self.training.curriculum_share else self.windows.size
        )
        if segment and shortest < 2 * segment:
            raise ValueError(f"size and short_window must span two segments of {segment}, or the memory is not trained")
        return self
