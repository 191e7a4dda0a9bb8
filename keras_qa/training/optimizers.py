"""The optimizers that settings can name."""

from typing import Any

import keras
import tensorflow as tf

from keras_qa.config.settings import TrainingConfig


class FusedAdam(keras.optimizers.Optimizer):
    """Keras' Adam, as one op for each weight instead of a dozen passes over it. With `weight_decay` it is AdamW."""

    def __init__(self, beta_1: float, beta_2: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.beta_1, self.beta_2 = beta_1, beta_2

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.momentums, self.velocities = self.add_optimizer_variables(variables, ["momentum", "velocity"])

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor) -> None:
        index, steps = self._get_variable_index(variable), tf.cast(self.iterations.value, tf.float32) + 1
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self.momentums[index].value.handle,
            v=self.velocities[index].value.handle,
            beta1_power=self.beta_1**steps,
            beta2_power=self.beta_2**steps,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=1e-7,
            grad=gradient,
        )


def build_optimizer(config: TrainingConfig) -> keras.optimizers.Optimizer:
    shared = {"learning_rate": config.learning_rate, "weight_decay": config.weight_decay or None}
    if config.optimizer == "adadelta":
        optimizer = keras.optimizers.Adadelta(rho=0.9, epsilon=1e-6, **shared)  # the published values
    else:
        optimizer = FusedAdam(config.beta1, config.beta2, **shared)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer
