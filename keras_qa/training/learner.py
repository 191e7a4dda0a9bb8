"""One training step under tf.distribute.

Keras' `fit` clips each replica's gradient before the sum, which makes the step depend on the number of devices.
Here the sum comes first, so any number of devices takes the same step from the same global batch.
"""

import contextlib
from collections.abc import Callable, Iterator

import tensorflow as tf

from keras_qa.config.settings import TrainingConfig
from keras_qa.data.batches import Batch
from keras_qa.layers.kernels import kernels_for
from keras_qa.models.base import SpanModel
from keras_qa.models.loss import training_loss
from keras_qa.models.precision import computing_in
from keras_qa.training.optimizers import build_optimizer

DRAWS_PER_STEP = 1_000  # more than any one layer makes
XLA_ROW_STEP = 8  # XLA compiles for each number of rows


class Learner:
    def __init__(self, model: SpanModel, config: TrainingConfig, strategy: tf.distribute.Strategy) -> None:
        self.model, self.config, self.strategy = model, config, strategy
        self._weights = [variable.value for variable in model.trainable_weights]
        stored = {id(variable) for variable in model.weights}
        self._seeds = [variable.value for variable in model.variables if id(variable) not in stored]
        with strategy.scope():
            self.optimizer = build_optimizer(config)
            self.optimizer.build(model.trainable_weights)
        self._averages = [tf.Variable(tf.identity(weight)) for weight in self._weights] if config.ema_decay else []
        self._step: Callable[..., tf.Tensor] | None = None

    @property
    def variables(self) -> list[tf.Variable]:
        """All that training changes. Dropout's seeds are not among them: they follow from the step."""
        return [*self._weights, *(variable.value for variable in self.optimizer.variables), *self._averages]

    def step(self, batch: Batch, learning_rate: float, number: int) -> float:
        """Trains on one global batch. Returns its mean loss, or NaN if the gradient is not finite."""
        if self._step is None:
            any_size = tf.nest.map_structure(
                lambda t: tf.TensorSpec([None, None, *t.shape[2:]][: t.ndim], t.dtype), batch
            )
            signature = any_size, tf.TensorSpec([]), tf.TensorSpec([], tf.int64)
            self._step = tf.function(self._global_step, signature, autograph=False)
        return float(self._step(batch, learning_rate, number))

    @contextlib.contextmanager
    def averaged(self) -> Iterator[None]:
        """Puts the moving averages in place of the weights for a while."""
        self._swap_averages()
        try:
            yield
        finally:
            self._swap_averages()

    def _swap_averages(self) -> None:
        for weight, average in zip(self._weights, self._averages, strict=False):
            value = tf.identity(weight).numpy()
            weight.assign(average)
            average.assign(value)

    def _global_step(self, batch: Batch, learning_rate: tf.Tensor, number: tf.Tensor) -> tf.Tensor:
        self.optimizer.learning_rate.assign(learning_rate)
        with computing_in(self.model, "mixed_bfloat16" if self.config.mixed_precision else "float32"):
            losses = self.strategy.run(self._replica_step, args=(batch, number))
        steps = tf.cast(number, tf.float32)
        decay = tf.minimum(self.config.ema_decay, (1 + steps) / (10 + steps))
        for weight, average in zip(self._weights, self._averages, strict=False):
            average.assign_add((1 - decay) * (weight - average))
        return self.strategy.reduce("SUM", losses, axis=None)

    @tf.autograph.experimental.do_not_convert
    def _replica_step(self, batch: Batch, number: tf.Tensor) -> tf.Tensor:
        context, replicas = tf.distribute.get_replica_context(), self.strategy.num_replicas_in_sync
        replica, turns = tf.cast(context.replica_id_in_sync_group, tf.int64), self.config.accumulation

        def add_turn(turn: tf.Tensor, sums: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
            found = self._share(batch, number, replica + replicas * turn, replicas * turns)
            return turn + 1, [total + part for total, part in zip(sums, found, strict=True)]

        if turns == 1:
            loss, *gradients = self._share(batch, number, replica, replicas)
        else:
            start = tf.constant(0, tf.int64), [0.0, *(tf.zeros(weight.shape) for weight in self._weights)]
            _, (loss, *gradients) = tf.while_loop(lambda turn, _: turn < turns, add_turn, start, parallel_iterations=1)

        gradients = context.all_reduce("SUM", gradients)
        if self.config.l2:
            gradients = [g + self.config.l2 * weight for g, weight in zip(gradients, self._weights, strict=True)]
        norm = tf.linalg.global_norm(gradients)
        scale = tf.minimum(self.config.clip_norm / norm, 1.0) / replicas  # the optimizer sums over replicas again
        self.optimizer.apply([gradient * scale for gradient in gradients], self.model.trainable_weights)
        return tf.where(tf.math.is_finite(norm), loss, float("nan"))

    def _share(self, batch: Batch, number: tf.Tensor, share: tf.Tensor, shares: int) -> list[tf.Tensor]:
        """What every nth row adds to the batch's mean loss, and then to each gradient."""
        for layer, seed in enumerate(self._seeds):
            stream = self.config.seed + (layer * shares + share) * 2**31
            seed.assign(tf.cast([stream, number * DRAWS_PER_STEP], seed.dtype))

        # A share that would come short repeats the last row, with no weight.
        size, step = tf.size(batch.start, tf.int64), XLA_ROW_STEP if self.config.xla else 1
        rows = share + shares * tf.range(-(-size // (shares * step)) * step)
        chosen = tf.nest.map_structure(lambda t: tf.gather(t, tf.minimum(rows, size - 1)), batch)
        weights = tf.cast(rows < size, tf.float32) / tf.cast(size, tf.float32)
        if self.config.xla:
            return tf.function(self._gradients, jit_compile=True, autograph=False)(chosen, weights)
        return self._gradients(chosen, weights)

    def _gradients(self, batch: Batch, weights: tf.Tensor) -> list[tf.Tensor]:
        with kernels_for("xla" if self.config.xla else "training"), tf.GradientTape() as tape:
            outputs = self.model(batch.inputs, training=True)
            loss = tf.reduce_sum(training_loss(outputs, batch.start, batch.end) * weights)
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, self._weights))
        return [loss, *(tf.reshape(g, weight.shape) for g, weight in zip(gradients, self._weights, strict=True))]
