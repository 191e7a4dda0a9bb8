"""What every preset must do."""

import functools

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_qa.config.presets import PRESETS
from keras_qa.errors import UserError
from keras_qa.layers.kernels import kernels_for
from keras_qa.models.base import build_model
from keras_qa.models.loss import training_loss
from keras_qa.models.precision import computing_in
from keras_qa.models.weights import get_weights, set_weights
from tests.models.contract import batch, logits, tiny_model

every_preset = pytest.mark.parametrize("preset", PRESETS)
built = functools.cache(tiny_model)


def gradients(model):
    with kernels_for("training"), tf.GradientTape() as tape:
        outputs = model(batch(model, [(2, 2), (4, 9)]), training=True)
        loss = tf.reduce_sum(training_loss(outputs, np.array([0, 3]), np.array([0, 5])))
    assert np.isfinite(loss)
    return [tf.convert_to_tensor(gradient).numpy() for gradient in tape.gradient(loss, model.trainable_weights)]


@every_preset
def test_config_and_weights_restore_the_logits(preset):
    model = built(preset)
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(model))
    copy.build()
    set_weights(copy, get_weights(model))
    inputs = batch(model, [(3, 6)])
    assert len(get_weights(model)) == len(model.weights)
    np.testing.assert_array_equal(logits(copy, inputs), logits(model, inputs))


@every_preset
def test_padding_and_neighbours_change_nothing(preset):
    model = built(preset)
    alone, beside = logits(model, batch(model, [(3, 3)])), logits(model, batch(model, [(3, 3), (12, 300)]))
    np.testing.assert_allclose(beside[:, :1, :4], alone, atol=1e-4)
    assert beside[:, 0, 4:].max() < -1000


@every_preset
@pytest.mark.filterwarnings("ignore:You are using a softmax")
def test_a_batch_of_one_with_one_word_keeps_its_axes(preset):
    outputs = logits(built(preset), batch(built(preset), [(1, 1)]))
    assert outputs.shape == (2, 1, 2) and np.isfinite(outputs).all()


@every_preset
def test_every_trainable_weight_gets_a_gradient(preset):
    assert all(np.isfinite(gradient).all() and gradient.any() for gradient in gradients(built(preset)))


@every_preset
@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_stays_finite(preset, policy):
    with computing_in(built(preset), policy):
        assert all(np.isfinite(gradient).all() for gradient in gradients(built(preset)))


@every_preset
def test_the_listed_size_is_the_real_one(preset):
    config = PRESETS[preset].settings.model.model_copy(update={"vector_width": 300, "frozen_vectors": True})
    size = sum(np.prod(weight.shape) for weight in build_model(config, 10).trainable_weights)
    assert round(size / 1e6, 2) == PRESETS[preset].size


def test_weights_of_another_shape_are_refused():
    with pytest.raises(UserError, match="do not fit"):
        set_weights(built("bidaf"), get_weights(built("bidaf-char")))
