"""The training loop: steps, validation after each epoch, and checkpoints."""

import math
import time
from dataclasses import dataclass, field

from keras_qa.console import note
from keras_qa.data.batches import BatchStream
from keras_qa.errors import UserError
from keras_qa.storage import Path
from keras_qa.training.checkpoint import restore_checkpoint, save_checkpoint
from keras_qa.training.interrupts import Interrupts, Stopped
from keras_qa.training.learner import Learner
from keras_qa.training.monitor import Monitor
from keras_qa.training.schedule import Position, Schedule
from keras_qa.training.validator import Validator


@dataclass
class Loop:
    learner: Learner
    stream: BatchStream
    validator: Validator
    monitor: Monitor
    interrupts: Interrupts
    checkpoint: Path
    at: Position = field(default_factory=Position)

    def __post_init__(self) -> None:
        self.schedule = Schedule(self.learner.config, self.stream.pools)
        self._saved = time.monotonic()
        self._ticked: float | None = None

    def run(self, validate_first: bool) -> Position:
        """Trains until the budget is spent. With `validate_first`, the starting weights are the ones to beat."""
        if self.checkpoint.exists():
            self.at = restore_checkpoint(self.checkpoint, self.learner.variables)
            note(f"Resuming at step {self.at.step}, {self.schedule.progress(self.at):.0%} done.")
        try:
            if validate_first and self.at.step == 0:
                self._validate()
            self._train()
            self.validator.test(self._on_validation)
        except Stopped:
            if self.at.step:
                self._save()
            note(f"Stopped at step {self.at.step}. Run the same command to resume.")
            raise
        except FloatingPointError as error:
            kept = "The last good checkpoint is kept" if self.checkpoint.exists() else "No checkpoint had been written"
            raise UserError(
                f"Training diverged at step {self.at.step}: {error} is not finite. {kept}. "
                "Try a lower --set learning_rate=..., with another --out."
            ) from error
        return self.at

    def _train(self) -> None:
        at = self.at
        while True:
            finished = at.step > 0 and self.schedule.progress(at) >= 1
            if finished or at.pool >= self.stream.pools:
                if at.validated_step < at.step:
                    self._validate()
                    self._save()
                if finished:
                    return
                at.epoch, at.pool, at.batch = at.epoch + 1, 0, 0
            self._train_stretch()

    def _train_stretch(self) -> None:
        """Trains up to the end of the epoch, of the short windows or of the budget."""
        at, schedule = self.at, self.schedule
        if at.short != schedule.short(at):
            at.short, at.batch = schedule.short(at), 0
        for place, batch in self.stream.epoch(at.epoch, at.short, at.pool).skip(at.batch):
            rate = schedule.learning_rate(at)
            loss = self.learner.step(batch, rate, at.step)
            at.advance(*map(int, place))
            if not math.isfinite(loss):
                raise FloatingPointError("the loss or its gradient")
            at.windows += len(batch.start)
            self._tick()
            self.monitor.trained(at, schedule.progress(at), loss, rate)
            self.interrupts.check()
            if time.monotonic() - self._saved >= 60 * schedule.config.checkpoint_minutes:
                self._save()
            if schedule.progress(at) >= 1 or at.short != schedule.short(at):
                return
        at.pool, at.batch = self.stream.pools, 0

    def _validate(self) -> None:
        with self.learner.averaged():
            validation = self.validator.validate(self._on_validation, self.at.step)
        self.at.validated_step = self.at.step
        self.monitor.validated(self.at, *validation)

    def _on_validation(self, done: float) -> None:
        self.monitor.validating(self.schedule.progress(self.at), done)
        self.interrupts.check()

    def _tick(self) -> None:
        """Counts the time since the last step. Validation is part of the budget; tracing the first step is not."""
        now = time.monotonic()
        self.at.seconds += now - (self._ticked or now)
        self._ticked = now

    def _save(self) -> None:
        save_checkpoint(self.checkpoint, self.learner.variables, self.at)
        self._saved = time.monotonic()
