"""Run with KERAS_BACKEND=jax and a folder of each preset's weights and TensorFlow logits."""

import sys

import numpy as np

sys.modules["tensorflow"] = None  # importing it is now an error

import keras  # noqa: E402

from keras_qa.config.presets import PRESETS  # noqa: E402
from keras_qa.models.weights import set_weights  # noqa: E402
from tests.models.contract import batch, tiny_model  # noqa: E402

for preset in PRESETS:
    weights = dict(np.load(f"{sys.argv[1]}/{preset}.npz"))
    expected = weights.pop("logits")
    model = tiny_model(preset)
    set_weights(model, weights)
    inputs = batch(model, [(3, 5), (2, 9)])
    outputs, sides = model.predict_on_batch(inputs), ("start", "end")
    np.testing.assert_allclose([outputs[side] for side in sides], expected, atol=1e-4)

    loss = {side: keras.losses.SparseCategoricalCrossentropy(from_logits=True) for side in sides}
    model.compile(keras.optimizers.SGD(0.02), loss=loss)
    losses = model.fit(inputs, {side: np.array([0, 4]) for side in sides}, epochs=8, verbose=0).history["loss"]
    assert losses[-1] < losses[0], preset
