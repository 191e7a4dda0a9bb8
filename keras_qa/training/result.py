"""What `evaluate --record` writes: scores, beside what it took to reach them."""

import json
import statistics
import time
from collections.abc import Sequence
from typing import Any

from keras_qa import storage
from keras_qa.data.examples import Example
from keras_qa.errors import UserError
from keras_qa.evaluation.scores import score
from keras_qa.evaluation.systems import System
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.sources import load_reader, shareable_name
from keras_qa.provenance import made_here, without_folders
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path
from keras_qa.training.run import TENSORBOARD, run_of

TIMED_QUESTIONS = 100
LOSS_POINTS = 20


def write_result(path: Path, result: dict[str, Any]) -> None:
    storage.write_bytes(path, json.dumps(result, indent=1).encode() + b"\n")


def make_room(path: Path) -> None:
    """Fails before the slow part. Only an earlier record may be replaced."""
    if path.suffix.lower() != ".json":
        raise UserError(f"--record must end in .json, and {path} does not.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and (content := path.read_bytes()) and b'"f1_untuned": ' not in content[:2_000]:
        raise UserError(f"{path} exists and is not a record. Choose another --record.")


def result_of(system: System, sources: Sequence[ModelSource], examples: Sequence[Example], file: str) -> dict[str, Any]:
    """A vote has its `members`, and sums their costs. A model that was not trained here has no costs."""
    models = [word for source in sources for word in ("--model", shareable_name(source))]
    own = made_here("evaluate", *models, "--input", without_folders(file))
    result = system.scores | {"f1_untuned": _untuned_f1(system, examples), "latency_ms": _latency(sources, examples)}
    result = {key: round(value, 3) for key, value in result.items()} | own.model_dump()
    runs = [_training_of(source) for source in sources]
    if len(sources) == 1:
        return result | runs[0] | {"evaluation": own.model_dump()} if runs[0] else result
    costs = {key: sum(run.get(key, 0) for run in runs) for key in ("training_seconds", "questions_seen")}
    members = [{"model": shareable_name(source)} | run for source, run in zip(sources, runs, strict=True)]
    return result | costs | {"seed": [run.get("seed") for run in runs], "members": members}


def _untuned_f1(system: System, examples: Sequence[Example]) -> float:
    if system.null_scores is None:
        return system.scores["f1"]
    answers = [span if null <= 0 else "" for span, null in zip(system.best_spans, system.null_scores, strict=True)]
    return score([example.question for example in examples], answers)["f1"]


def _latency(sources: Sequence[ModelSource], examples: Sequence[Example]) -> float:
    """The median for one question, in this process."""
    reader, times = load_reader(sources), []
    for question, context in examples[:: max(len(examples) // TIMED_QUESTIONS, 1)]:
        began = time.perf_counter()
        reader.ask(question.text, context)
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def _training_of(source: ModelSource) -> dict[str, Any]:
    run = run_of(source)
    if not (source.folder and run and run.finished and run.provenance):
        return {}
    return run.provenance.model_dump() | {
        "data": source.info.data,
        "seed": source.info.settings.training.seed,
        "training_seconds": round(run.finished.seconds),
        "questions_seen": run.finished.windows,
        "curve": _curve(source.folder / TENSORBOARD),
    }


def _curve(logs: Path) -> dict[str, dict[int, float]]:
    """The training loss and the validation scores, by step. A resumed run's later log wins."""
    tf = start_tensorflow()
    files = tf.constant(sorted(map(str, logs.glob("events.*"))), tf.string)
    curve: dict[str, dict[int, float]] = {"train/loss": {}, "validation/NLL": {}, "validation/F1": {}}
    for record in tf.data.TFRecordDataset(files).ignore_errors():  # a kill may have cut a log short
        event = tf.compat.v1.Event.FromString(record.numpy())
        for value in event.summary.value:
            if value.tag in curve:
                curve[value.tag][event.step] = float(tf.make_ndarray(value.tensor))
    losses = list(curve["train/loss"].items())
    size = -(-len(losses) // LOSS_POINTS) or 1
    stretches = (losses[first : first + size] for first in range(0, len(losses), size))
    curve["train/loss"] = {part[-1][0]: statistics.fmean(loss for _, loss in part) for part in stretches}
    return {tag: {step: round(value, 3) for step, value in points.items()} for tag, points in curve.items()}
