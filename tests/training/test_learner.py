import numpy as np
import pytest
import tensorflow as tf

from keras_qa.config.settings import TrainingConfig
from keras_qa.data.batches import Batch
from keras_qa.training.learner import Learner
from tests.models.contract import batch, logits, tiny_model


def test_steps_overfit_a_batch_and_the_average_trails_behind():
    model, start, end = tiny_model("bidaf-char"), np.array([0, 2, 5], np.int32), np.array([0, 3, 5], np.int32)
    inputs = batch(model, [(2, 4), (3, 6), (4, 5)])
    learner, tensors = Learner(model, TrainingConfig(), tf.distribute.get_strategy()), Batch(inputs, start, end)
    weight = model.trainable_weights[0]
    average = weight.numpy()
    for step in range(80):
        learner.step(tf.nest.map_structure(tf.constant, tensors), 0.02, step)
        average += (1 - (1 + step) / (10 + step)) * (weight.numpy() - average)

    last = weight.numpy()
    with learner.averaged():
        np.testing.assert_allclose(weight.numpy(), average, atol=1e-5)
        np.testing.assert_array_equal(logits(model, inputs).argmax(axis=-1), [start, end])
    np.testing.assert_array_equal(weight.numpy(), last)


def test_mixed_precision_changes_a_step_a_little_and_leaves_the_model_in_float32():
    losses = []
    for mixed in (False, True):
        model, slots = tiny_model("minilm"), np.array([0, 2], np.int32)
        tensors = tf.nest.map_structure(tf.constant, Batch(batch(model, [(2, 4), (3, 6)]), slots, slots))
        losses.append(
            Learner(model, TrainingConfig(mixed_precision=mixed), tf.distribute.get_strategy()).step(tensors, 0.01, 0)
        )
        assert model.blocks[0].expand.compute_dtype == "float32"
    assert 0 < abs(losses[0] - losses[1]) < 0.05


def test_l2_pulls_on_a_weight_that_the_loss_does_not_reach():
    model, slots = tiny_model("minilm"), np.array([0], np.int32)
    tensors, unused = Batch(batch(model, [(2, 4)]), slots, slots), model.positions.embeddings.numpy()[-1]
    Learner(model, TrainingConfig(l2=1), tf.distribute.get_strategy()).step(
        tf.nest.map_structure(tf.constant, tensors), 1e-4, 0
    )
    np.testing.assert_allclose(model.positions.embeddings.numpy()[-1], unused - 1e-4 * np.sign(unused), atol=1e-5)


@pytest.mark.parametrize("preset", ["bidaf-char", "minilm"])
def test_xla_takes_the_same_step(preset):
    found = []
    for xla in (False, True):
        model, slots = tiny_model(preset, dropout=0.0), np.array([0, 2, 1], np.int32)
        inputs = batch(model, [(2, 4), (3, 6), (2, 2)])
        learner = Learner(model, TrainingConfig(optimizer="adadelta", xla=xla), tf.distribute.get_strategy())
        loss = learner.step(tf.nest.map_structure(tf.constant, Batch(inputs, slots, slots)), 1.0, 0)
        found.append([loss, *(variable.numpy() for variable in learner.variables)])
    for plain, compiled in zip(*found, strict=True):
        np.testing.assert_allclose(plain, compiled, rtol=1e-3, atol=1e-5)
