import keras
import numpy as np

from keras_qa.config.settings import TrainingConfig
from keras_qa.training.optimizers import build_optimizer


def test_the_fused_step_is_adamw_s():
    config = TrainingConfig(learning_rate=0.1, beta1=0.8, beta2=0.9, weight_decay=0.3)
    ends = []
    for optimizer in build_optimizer(config), keras.optimizers.AdamW(0.1, weight_decay=0.3, beta_1=0.8, beta_2=0.9):
        weights = [keras.Variable(np.full(size, size, np.float32), name="kernel") for size in (2, 3)]
        for step in range(4):
            optimizer.apply([keras.ops.sin(weight * step + 1) for weight in weights], weights)
        ends.append(np.concatenate([weight.numpy() for weight in weights]))
    np.testing.assert_allclose(*ends, rtol=1e-5)
