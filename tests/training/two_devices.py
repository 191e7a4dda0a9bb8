"""Takes the same steps on one device and on two. Logical devices must be made before TensorFlow starts."""

import numpy as np
import tensorflow as tf

from keras_qa.config.settings import TrainingConfig
from keras_qa.data.batches import Batch
from keras_qa.training.learner import Learner
from tests.models.contract import batch, logits, tiny_model

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)


def trained(strategy):
    with strategy.scope():
        model = tiny_model("bidaf", dropout=0.0)
    learner = Learner(model, TrainingConfig(optimizer="adadelta", clip_norm=0.01, weight_decay=0.1), strategy)
    for step, rows in enumerate([4, 3, 1]):
        inputs, slots = batch(model, [(2, 3 + n) for n in range(rows)]), np.arange(rows, dtype=np.int32)
        loss = learner.step(tf.nest.map_structure(tf.constant, Batch(inputs, slots, slots)), 1.0, step)
    with learner.averaged():
        return [loss, logits(model, inputs), *(variable.numpy() for variable in learner.variables)]


one, two = trained(tf.distribute.get_strategy()), trained(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]))
for left, right in zip(one, two, strict=True):
    np.testing.assert_allclose(left, right, rtol=1e-3, atol=1e-6)
