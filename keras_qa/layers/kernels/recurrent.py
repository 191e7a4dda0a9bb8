"""Recurrent layers in forms that are quicker than Keras' loop on a CPU, and that any server can run, unlike cuDNN."""

import warnings
from collections.abc import Callable
from types import ModuleType

import keras

from keras_qa.layers import Tensor
from keras_qa.layers.basics import flat, shaped_as
from keras_qa.layers.kernels import Differentiated, mode, tensorflow, with_gradient
from keras_qa.layers.kernels.dense import affine, affine_gradients


def bidirectional(layer: keras.layers.Bidirectional, x: Tensor, mask: Tensor, training: bool) -> Tensor:
    """Runs a built recurrent `layer` over `x` [batch, length, width]. Values on padding are unspecified."""
    tf = tensorflow()
    if mode.get() == "xla":
        layer.forward_layer.use_cudnn = layer.backward_layer.use_cudnn = False
    if tf is None or (training and tf.config.list_logical_devices("GPU")):
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the mask is not passed on
            return layer(x, mask=mask, training=training)

    # The directions share nothing, so they run side by side. Each has the token that it reads [length, batch].
    batch, length = tf.unstack(tf.shape(mask))
    steps, lengths = tf.range(length)[:, None], tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)
    orders = tf.tile(steps, [1, batch]), tf.where(steps < lengths, lengths - 1 - steps, steps)
    outputs = []
    for cell, order in zip((layer.forward_layer.cell, layer.backward_layer.cell), orders, strict=True):
        there, back = order + length * tf.range(batch), tf.transpose(order * batch + tf.range(batch))
        run = _lstm if isinstance(cell, keras.layers.LSTMCell) else _gru
        outputs.append(_rearranged(tf, tf.cast(run(tf, cell, _rearranged(tf, x, there, back)), x.dtype), back, there))
    return tf.concat(outputs, axis=-1)


def _rearranged(tf: ModuleType, x: Tensor, there: Tensor, back: Tensor) -> Tensor:
    """Permutes the vectors of `x` [a, b, width] by their flat numbers `there` [b, a]. `back` [a, b] undoes that."""

    def take(x: Tensor, numbers: Tensor) -> Tensor:
        return tf.gather(tf.reshape(x, [-1, x.shape[-1]]), numbers)

    return with_gradient(lambda x: (take(x, there), lambda upstream: take(upstream, back)))(x)


def _lstm(tf: ModuleType, cell: keras.layers.LSTMCell, steps: Tensor) -> Tensor:
    """One fused op for the whole sequence [length, batch, width]. The gradient loops over the recurrent part alone."""
    zeros = tf.zeros([tf.shape(steps)[1], cell.units])
    no_peepholes = dict.fromkeys(("wci", "wcf", "wco"), tf.zeros([cell.units]))

    def in_fused_order(gates: Tensor) -> Tensor:
        input_gate, forget_gate, candidate, output_gate = tf.split(tf.cast(gates.value, tf.float32), 4, axis=-1)
        return tf.concat([input_gate, candidate, forget_gate, output_gate], axis=-1)

    @with_gradient
    def run(x: Tensor, kernel: Tensor, recurrent: Tensor, bias: Tensor) -> Differentiated:
        found = tf.raw_ops.BlockLSTM(
            x=tf.cast(x, tf.float32),
            w=tf.concat([kernel, recurrent], axis=0),
            b=bias,
            seq_len_max=tf.shape(x, tf.int64)[0],
            cs_prev=zeros,
            h_prev=zeros,
            forget_bias=0,
            cell_clip=-1,
            **no_peepholes,
        )

        def gradients(upstream: Tensor) -> list[Tensor]:
            kept = {name: getattr(found, name) for name in ("i", "cs", "f", "o", "ci", "co")}
            kept["cs_prev"], back = _previous(tf, found.cs), tf.transpose(recurrent)
            unused = {"x": zeros[:, :0], "h_prev": zeros, "w": recurrent, "b": bias, "use_peephole": False}

            def step(t: Tensor, of_state: Tensor, of_memory: Tensor) -> list[Tensor]:
                now = {name: tf.gather(values, t) for name, values in kept.items()}
                of_state += tf.gather(upstream, t)
                local = tf.raw_ops.LSTMBlockCellGrad(
                    h_grad=of_state, cs_grad=of_memory, **now, **unused, **no_peepholes
                )
                return [local.dicfo, local.dicfo @ back, local.cs_prev_grad]

            of_gates = tf.cast(_over_time(tf, step, x, [zeros, zeros], backwards=True), x.dtype)
            of_x, of_kernel, of_bias = _affine_gradients(tf, x, kernel, of_gates)
            return [of_x, of_kernel, _affine_gradients(tf, _previous(tf, found.h), recurrent, of_gates)[1], of_bias]

        return found.h, gradients

    return run(steps, *map(in_fused_order, cell.weights))


def _gru(tf: ModuleType, cell: keras.layers.GRUCell, steps: Tensor) -> Tensor:
    """Both loops hold only what depends on the step before."""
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
            before, back = _previous(tf, states), tf.transpose(kernel)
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

            of_states = thrice(_over_time(tf, step, given, [zeros], backwards=True))
            return [of_states * by_given, *_affine_gradients(tf, before, kernel, of_states * by_recalled)[1:]]

        states = _over_time(tf, step, given, [zeros])
        return states, gradients

    bias, recurrent_bias = tf.unstack(cell.bias.value)
    given = shaped_as(steps, affine(flat(steps), tf.identity(cell.kernel.value), bias))
    return run(*(tf.cast(tensor, tf.float32) for tensor in (given, cell.recurrent_kernel.value, recurrent_bias)))


def _over_time(
    tf: ModuleType, step: Callable[..., list[Tensor]], x: Tensor, carried: list[Tensor], backwards: bool = False
) -> Tensor:
    """Stacks the first result of `step(t, *carried)` for each time step of `x`. The others are carried on."""
    length = tf.shape(x)[0]

    def turn(done: Tensor, results: Tensor, *carried: Tensor) -> tuple[Tensor, ...]:
        t = length - 1 - done if backwards else done
        result, *after = step(t, *carried)
        return done + 1, results.write(t, result), *map(tf.ensure_shape, after, (old.shape for old in carried))

    start = 0, tf.TensorArray(tf.float32, length), *carried
    return tf.while_loop(lambda done, *_: done < length, turn, start, parallel_iterations=1)[1].stack()


def _previous(tf: ModuleType, states: Tensor) -> Tensor:
    return tf.concat([tf.zeros_like(states[:1]), states[:-1]], axis=0)


def _affine_gradients(tf: ModuleType, x: Tensor, kernel: Tensor, upstream: Tensor) -> list[Tensor]:
    """For all time steps in one product each, computed in the precision of `upstream`."""
    of_x, *of_weights = affine_gradients(*(tf.cast(flat(each), upstream.dtype) for each in (x, kernel, upstream)))
    return [shaped_as(x, of_x), *(tf.cast(gradient, tf.float32) for gradient in of_weights)]
