"""Traces a few steps for TensorBoard's Profile tab."""

import tensorflow as tf

from keras_qa.console import note
from keras_qa.storage import Path

FIRST_STEP = 5  # of this process, once kernels are built
STEPS = 5


class Profiler:
    def __init__(self, folder: Path) -> None:
        self.folder, self._steps = folder, 0

    def stepped(self) -> None:
        self._steps += 1
        if self._steps == FIRST_STEP:
            tf.profiler.experimental.start(str(self.folder))
        elif self._steps == FIRST_STEP + STEPS:
            self._stop()

    def close(self) -> None:
        if FIRST_STEP <= self._steps < FIRST_STEP + STEPS:
            self._stop()

    def _stop(self) -> None:
        tf.profiler.experimental.stop()
        note(f"Wrote a profile to {self.folder}")
