"""Builds the model and the parts of the loop for one run."""

import contextlib

import keras
import numpy as np
import tensorflow as tf

from keras_qa.config.settings import Settings
from keras_qa.console import counted, note, progress_bar
from keras_qa.data.batches import BatchStream
from keras_qa.data.manifest import PreparedData, Split
from keras_qa.errors import UserError
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.folder import ModelInfo, ModelSource
from keras_qa.inference.graph import ReadingGraph
from keras_qa.inference.pretrained import SPAN_HEAD
from keras_qa.inference.reader import Reader
from keras_qa.models.base import SpanModel, build_model
from keras_qa.models.weights import named_weights, set_weights
from keras_qa.runtime import tensorflow_writing
from keras_qa.storage import Path
from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.training.hardware import uses_bfloat16
from keras_qa.training.interrupts import Interrupts
from keras_qa.training.learner import Learner
from keras_qa.training.loop import Loop
from keras_qa.training.monitor import Monitor
from keras_qa.training.run import TENSORBOARD
from keras_qa.training.schedule import Position
from keras_qa.training.team import Team
from keras_qa.training.validator import Validator

WORD_VECTORS = "embedding.vectors.embeddings"
ANSWER_COVERAGE = 99.5  # the percentile of training answers that the decoder's length limit admits
MIN_ANSWER_TOKENS = 10
FEW_QUESTIONS = 50  # here one question is worth 2 F1


def fit(
    source: ModelSource, settings: Settings, data: PreparedData, out: Path, checkpoint: Path, team: Team
) -> Position:
    split = data.manifest.splits["train"]
    _check_answers_fit(split, settings.windows.size)
    keras.utils.set_random_seed(settings.training.seed)
    strategy = team.strategy()
    training = settings.training.model_copy(update={"mixed_precision": uses_bfloat16(settings)})
    model = _initial_model(source, settings, data, strategy)
    tokenizer = build_tokenizer(data.vocabulary)
    info = ModelInfo(
        settings=settings.model_copy(update={"model": model.architecture, "training": training}),
        longest_answer=min(_longest_answer(source, split), settings.windows.size),
        calibration=source.info.calibration,
        data=data.manifest.fingerprint,
    )
    reader = Reader(ReadingGraph(model, tokenizer, settings.windows, info.longest_answer), info.calibration)
    if source.trained and source.imported:
        reader.detect_abstention()
    validator = Validator(reader, model, info.model_copy(update={"calibration": reader.calibration}), data, out)
    if not (source.trained and reader.calibration.abstains):
        long_contexts = split.context_tokens > split.questions * settings.windows.size
        reader.calibration = Calibration(abstains=split.unanswerable > 0, rejects_windows=long_contexts)

    size = sum(np.prod(weight.shape) for weight in model.trainable_weights)
    how = f", on {strategy.num_replicas_in_sync} devices" * (strategy.num_replicas_in_sync > 1)
    how += ", in bfloat16" if training.mixed_precision else ""
    questions = counted(split.questions, "question")
    note(f"Training {source.name} ({size / 1e6:.2f} M trainable weights) on {questions}{how}")
    if (validating := data.manifest.splits["dev"].questions) < FEW_QUESTIONS:
        note(f"Scores on {counted(validating, 'validation question')} say little. Give --dev with more.")
    if add_answerless := reader.calibration.abstains and not split.unanswerable:
        note("None of them is unanswerable. To keep abstaining, the model also sees passages without their answer.")
    learner = Learner(model, training, strategy)
    stream = BatchStream(data, tokenizer, settings, add_answerless)
    with Interrupts() as interrupts, progress_bar("train") as show, tensorflow_writing(out):
        monitor = Monitor(out / TENSORBOARD if team.leads else None, show, training.profile)
        with contextlib.closing(monitor):
            loop = Loop(learner, stream, validator, monitor, interrupts, team, checkpoint)
            return loop.run(validate_first=source.trained)


def _initial_model(
    source: ModelSource, settings: Settings, data: PreparedData, strategy: tf.distribute.Strategy
) -> SpanModel:
    config = settings.model
    vectors = None if source.read_weights else data.vectors()
    if vectors is not None:
        frozen = config.frozen_vectors is not False
        config = config.model_copy(update={"vector_width": vectors.shape[1], "frozen_vectors": frozen})
    elif config.frozen_vectors and not source.read_weights:
        raise UserError("model.frozen_vectors needs pretrained vectors. Prepare the data with --vectors.")
    with strategy.scope():
        model = build_model(config, len(data.vocabulary.tokens))
    if source.read_weights:
        set_weights(model, source.read_weights(), fresh=() if source.trained else [SPAN_HEAD])
    elif vectors is not None:
        named_weights(model)[WORD_VECTORS].assign(vectors)
    return model


def _longest_answer(source: ModelSource, split: Split) -> int:
    floor = source.info.longest_answer if source.trained else MIN_ANSWER_TOKENS
    if not split.answer_lengths:
        return floor
    lengths, counts = zip(*split.answer_lengths.items(), strict=True)
    return max(floor, int(np.percentile(lengths, ANSWER_COVERAGE, method="inverted_cdf", weights=counts)))


def _check_answers_fit(split: Split, window: int) -> None:
    too_long = sum(count for length, count in split.answer_lengths.items() if length > window)
    if too_long == split.questions:
        raise UserError(f"Every training answer is longer than a window of {window} tokens. Raise windows.size.")
    if too_long:
        note(f"{too_long} answers are longer than a window of {window} tokens, and cannot be learned.")
