"""Every preset learns a handful of questions through the real step, and its export answers as it does."""

import numpy as np
import pytest
import tensorflow as tf

from keras_qa import Reader
from keras_qa.config.presets import PRESETS
from keras_qa.config.settings import TrainingConfig, WindowConfig
from keras_qa.data.batches import Batch
from keras_qa.exporting.saved_model import write_saved_model
from keras_qa.exporting.self_check import check_export
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.graph import ReadingGraph
from keras_qa.storage import Path
from keras_qa.text.tokenizers import build_tokenizer
from keras_qa.training.learner import Learner
from tests.models.contract import batch, logits, tiny_model
from tests.vocabularies import WORDPIECE, WORDS


@pytest.mark.parametrize("preset", PRESETS)
def test_it_overfits_and_exports(preset, tmp_path):
    vocabulary = WORDPIECE if preset == "minilm" else WORDS
    model, gold = tiny_model(preset, dropout=0.0), np.array([[0, 2, 5], [0, 3, 5]], np.int32)
    inputs = batch(model, [(2, 4), (3, 6), (4, 5)])
    learner = Learner(model, TrainingConfig(ema_decay=0), tf.distribute.get_strategy())
    for step in range(100):
        learner.step(tf.nest.map_structure(tf.constant, Batch(inputs, *gold)), 0.02, step)
    np.testing.assert_array_equal(logits(model, inputs).argmax(axis=-1), gold)

    graph = ReadingGraph(model, build_tokenizer(vocabulary), WindowConfig(size=20, overlap=5), longest_answer=4)
    reader = Reader(graph, Calibration(abstains=False))
    write_saved_model(reader, Path(tmp_path))
    check_export(Path(tmp_path), reader)
