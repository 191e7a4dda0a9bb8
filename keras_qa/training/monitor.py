"""What a person watching a run sees: the progress bar and TensorBoard."""

import collections
import datetime
import html
from collections.abc import Callable, Iterable
from statistics import fmean

import tensorflow as tf

from keras_qa.answer import Answer
from keras_qa.console import note
from keras_qa.data.examples import Example
from keras_qa.evaluation.scores import Scores, summary
from keras_qa.storage import Path
from keras_qa.training.profiler import Profiler
from keras_qa.training.schedule import Position

LOG_STEPS = 20
VALIDATION_TAGS = {"nll": "NLL", "exact": "EM", "f1": "F1", "avna": "AvNA"}


class Monitor:
    def __init__(self, folder: Path | None, show: Callable[[float, str], None], profile: bool) -> None:
        """Without a `folder`, it only shows progress."""
        self.writer = tf.summary.create_file_writer(str(folder)) if folder else tf.summary.create_noop_writer()
        self._profiler = Profiler(folder) if folder and profile else None
        self._show = show
        self._losses: collections.deque[float] = collections.deque(maxlen=LOG_STEPS)
        self._marks: collections.deque[tuple[float, int, float]] = collections.deque(maxlen=200)

    def close(self) -> None:
        if self._profiler:
            self._profiler.close()
        self.writer.close()

    def trained(self, at: Position, progress: float, loss: float, learning_rate: float) -> None:
        if self._profiler:
            self._profiler.stepped()
        self._losses.append(loss)
        self._marks.append((at.seconds, at.windows, progress))
        seconds, windows, advance = (now - then for now, then in zip(self._marks[-1], self._marks[0], strict=True))
        detail = f"epoch {at.epoch + 1}  loss {fmean(self._losses):.2f}"
        if advance:
            left = datetime.timedelta(seconds=round((1 - progress) * seconds / advance))
            detail += f"  {windows / seconds:.0f} {'short ' if at.short else ''}windows/s  {left} left"
        self._show(progress, detail)
        if at.step == 1 or at.step % LOG_STEPS == 0:
            with self.writer.as_default(at.step):
                tf.summary.scalar("train/loss", fmean(self._losses))
                tf.summary.scalar("train/learning_rate", learning_rate)

    def validating(self, progress: float, done: float) -> None:
        self._show(progress, f"validating, {done:.0%}")

    def validated(self, at: Position, scores: Scores, best: bool, samples: Iterable[tuple[Example, Answer]]) -> None:
        note(f"step {at.step}: validation {summary(scores)}{'  (kept)' if best else ''}")
        table = [["question", "gold", "predicted"]]
        for (question, _), answer in samples:
            table.append([question.text, " / ".join(gold.text for gold in question.answers or ()), answer.answer])
        with self.writer.as_default(at.step):
            for key, tag in VALIDATION_TAGS.items():
                tf.summary.scalar(f"validation/{tag}", scores[key])
            tf.summary.text("validation/samples", [[_as_text(cell) for cell in row] for row in table])
        self.writer.flush()


def _as_text(cell: str) -> str:
    """TensorBoard renders Markdown and HTML, but leaves an escaped block alone."""
    return f"<pre>{html.escape(cell)}</pre>"
