"""The training loop: steps, validation after each epoch, and checkpoints."""

import math
import time
from dataclasses import dataclass, field

import tensorflow as tf

from keras_qa.console import note
from keras_qa.data.batches import BatchStream
from keras_qa.errors import BadSettings
from keras_qa.storage import Path
from keras_qa.training.checkpoint import restore_checkpoint, save_checkpoint
from keras_qa.training.interrupts import Interrupts, Stopped, stop
from keras_qa.training.learner import Learner
from keras_qa.training.monitor import Monitor
from keras_qa.training.schedule import Position, Schedule
from keras_qa.training.team import Team
from keras_qa.training.validator import Validator


@dataclass
class Loop:
    learner: Learner
    stream: BatchStream
    validator: Validator
    monitor: Monitor
    interrupts: Interrupts
    team: Team
    checkpoint: Path
    at: Position = field(default_factory=Position)

    def __post_init__(self) -> None:
        self.schedule = Schedule(self.learner.config, self.stream.pools)
        self._saved = time.monotonic()
        self._ticked: float | None = None

    def run(self, validate_first: bool) -> Position:
        """Trains until the budget is spent. With `validate_first`, the starting weights are the ones to beat."""
        if saved := self.team.on_chief(lambda: self.checkpoint.read_bytes() if self.checkpoint.exists() else None):
            self.at = restore_checkpoint(self.checkpoint, saved, self.learner.variables)
            note(f"Resuming at step {self.at.step}, {self.schedule.progress(self.at):.0%} done.")
        try:
            if validate_first and self.at.step == 0:
                self._validate()
            self._train()
            self.team.on_chief(lambda: self.validator.test(self._on_validation))
        except Stopped:
            if self.at.step:
                self._save()
            note(f"Stopped at step {self.at.step}. Run the same command to resume.")
            raise
        except FloatingPointError as error:
            kept = "The last good checkpoint is kept" if self.checkpoint.exists() else "No checkpoint had been written"
            raise BadSettings(
                f"Training diverged at step {self.at.step}: {error} is not finite. {kept}. "
                "Try a lower --set learning_rate=..., with another --out."
            ) from error
        except (tf.errors.ResourceExhaustedError, MemoryError) as error:
            raise BadSettings(f"Training ran out of memory at step {self.at.step}. {self._memory_advice()}") from error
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
            # Workers must agree on the time and on stopping, or they would take different steps.
            at.seconds, signal = self.team.highest(at.seconds + self._lap(), self.interrupts.received)
            self.monitor.trained(at, schedule.progress(at), loss, rate)
            stop(int(signal))
            if time.monotonic() - self._saved >= 60 * schedule.config.checkpoint_minutes:
                self._save()
            if schedule.progress(at) >= 1 or at.short != schedule.short(at):
                return
        at.pool, at.batch = self.stream.pools, 0

    def _validate(self) -> None:
        def validate() -> None:
            with self.learner.averaged():
                validation = self.validator.validate(self._on_validation, self.at.step)
            self.monitor.validated(self.at, *validation)

        self.team.on_chief(validate)
        self.at.validated_step = self.at.step

    def _on_validation(self, done: float) -> None:
        self.monitor.validating(self.schedule.progress(self.at), done)
        stop(self.interrupts.received)

    def _lap(self) -> float:
        """The time since the last step. Validation is part of the budget; tracing the first step is not."""
        before, self._ticked = self._ticked, time.monotonic()
        return self._ticked - (before or self._ticked)

    def _save(self) -> None:
        if self.team.leads:
            save_checkpoint(self.checkpoint, self.learner.variables, self.at)
        self._saved = time.monotonic()

    def _memory_advice(self) -> str:
        config = self.learner.config
        if config.accumulation * self.learner.strategy.num_replicas_in_sync >= 2 * config.batch_size:
            return "One window alone does not fit: lower --set windows.size=..., or choose a smaller model."
        return (
            f"Run it again with --set accumulation={2 * config.accumulation}: the same steps, half the rows at a time."
        )
