"""An LSTM on TensorFlow's fused ops."""

from types import ModuleType

import keras

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import Differentiated, with_gradient
from keras_qa.layers.kernels.time_steps import all_gradients, over_time, previous


def lstm(tf: ModuleType, cell: keras.layers.LSTMCell, steps: Tensor) -> Tensor:
    """One fused op for the whole sequence [length, batch, width]. The gradient loops over the recurrent part alone."""
    zeros = tf.zeros([tf.shape(steps)[1], cell.units])
    no_peepholes = dict.fromkeys(("wci", "wcf", "wco"), tf.zeros([cell.units]))

    def in_fused_order(gates: keras.Variable) -> Tensor:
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
            kept["cs_prev"], back = previous(tf, found.cs), tf.transpose(recurrent)
            unused = {"x": zeros[:, :0], "h_prev": zeros, "w": recurrent, "b": bias, "use_peephole": False}

            def step(t: Tensor, of_state: Tensor, of_memory: Tensor) -> list[Tensor]:
                now = {name: tf.gather(values, t) for name, values in kept.items()}
                of_state += tf.gather(upstream, t)
                local = tf.raw_ops.LSTMBlockCellGrad(
                    h_grad=of_state, cs_grad=of_memory, **now, **unused, **no_peepholes
                )
                return [local.dicfo, local.dicfo @ back, local.cs_prev_grad]

            of_gates = tf.cast(over_time(tf, step, x, [zeros, zeros], backwards=True), x.dtype)
            of_x, of_kernel, of_bias = all_gradients(tf, x, kernel, of_gates)
            return [of_x, of_kernel, all_gradients(tf, previous(tf, found.h), recurrent, of_gates)[1], of_bias]

        return found.h, gradients

    return run(steps, *map(in_fused_order, cell.weights))
