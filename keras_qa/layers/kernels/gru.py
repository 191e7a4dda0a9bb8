"""A GRU as Keras and cuDNN define it, for which TensorFlow has no fused op."""

from types import ModuleType

import keras

from keras_qa.layers import Tensor
from keras_qa.layers.basics import flat, shaped_as
from keras_qa.layers.kernels import Differentiated, with_gradient
from keras_qa.layers.kernels.dense import affine
from keras_qa.layers.kernels.time_steps import all_gradients, over_time, previous


def gru(tf: ModuleType, cell: keras.layers.GRUCell, steps: Tensor) -> Tensor:
    """[length, batch, any] -> [length, batch, width]. Both loops hold only what depends on the step before."""
    zeros = tf.zeros([tf.shape(steps)[1], cell.units])

    def gates(given: Tensor, state: Tensor, kernel: Tensor, bias: Tensor) -> list[Tensor]:
        x, h = tf.split(given, 3, axis=1), tf.split(tf.nn.bias_add(state @ kernel, bias), 3, axis=1)
        update, reset = tf.sigmoid(x[0] + h[0]), tf.sigmoid(x[1] + h[1])
        return [update, reset, recalled := reset * h[2], tf.tanh(x[2] + recalled)]

    @with_gradient
    def run(given: Tensor, kernel: Tensor, bias: Tensor) -> Differentiated:
        def step(t: Tensor, state: Tensor) -> list[Tensor]:
            update, _, _, candidate = gates(tf.gather(given, t), state, kernel, bias)
            return [candidate + update * (state - candidate)] * 2

        def gradients(upstream: Tensor) -> list[Tensor]:
            # The slopes of each new state against the three sums in its gates, for all steps at once.
            before, back = previous(tf, states), tf.transpose(kernel)
            update, reset, recalled, candidate = gates(flat(given), flat(before), kernel, bias)
            by_candidate = (1 - update) * (1 - candidate * candidate)
            by_gates = [(flat(before) - candidate) * update * (1 - update), by_candidate * recalled * (1 - reset)]
            by_given, by_recalled = (
                shaped_as(given, tf.concat([*by_gates, last], axis=1)) for last in (by_candidate, by_candidate * reset)
            )
            update = shaped_as(given, update)

            def thrice(x: Tensor) -> Tensor:
                return tf.concat([x] * 3, axis=-1)

            def step(t: Tensor, of_state: Tensor) -> list[Tensor]:
                of_state += tf.gather(upstream, t)
                return [
                    of_state,
                    of_state * tf.gather(update, t) + (thrice(of_state) * tf.gather(by_recalled, t)) @ back,
                ]

            of_states = thrice(over_time(tf, step, given, [zeros], backwards=True))
            return [of_states * by_given, *all_gradients(tf, before, kernel, of_states * by_recalled)[1:]]

        states = over_time(tf, step, given, [zeros])
        return states, gradients

    bias, recurrent_bias = tf.unstack(cell.bias.value)
    given = shaped_as(steps, affine(flat(steps), tf.identity(cell.kernel.value), bias))
    return run(*(tf.cast(tensor, tf.float32) for tensor in (given, cell.recurrent_kernel.value, recurrent_bias)))
