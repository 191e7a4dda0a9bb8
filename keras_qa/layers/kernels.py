"""Operations that have a faster form on TensorFlow. Each gives the same values on every back end."""

import importlib
from collections.abc import Callable
from types import ModuleType

import keras
from keras import ops

from keras_qa.layers import Tensor


def _tensorflow() -> ModuleType | None:
    return importlib.import_module("tensorflow") if keras.backend.backend() == "tensorflow" else None


def per_distinct_row(function: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """Applies a row-wise `function` to integer `rows` [n, k], computing repeated rows once where shapes may vary."""
    tf = _tensorflow()
    if tf is None:
        return function(rows)
    with tf.device("CPU:0"):
        distinct, occurrences = tf.raw_ops.UniqueV2(x=rows, axis=[0])
    return tf.gather(function(tf.ensure_shape(distinct, [None, rows.shape[1]])), tf.reshape(occurrences, [-1]))


def bidirectional(layer: keras.layers.Bidirectional, x: Tensor, mask: Tensor, training: bool) -> Tensor:
    """Runs a built recurrent `layer` over `x` [batch, length, width]. Values on padding are unspecified.

    TensorFlow's fused LSTM is quicker than a loop on a CPU, and unlike cuDNN it can be exported to any server.
    """
    tf = _tensorflow()
    if tf is None or x.dtype != "float32" or (training and tf.config.list_logical_devices("GPU")):
        return layer(x, mask=mask, training=training)

    def in_fused_order(gates: Tensor) -> Tensor:
        """`BlockLSTMV2` takes Keras' order of gates, but its gradient assumes this one and is silently wrong."""
        input_gate, forget_gate, candidate, output_gate = ops.split(gates, 4, axis=-1)
        return ops.concatenate([input_gate, candidate, forget_gate, output_gate], axis=-1)

    def run(cell: keras.layers.LSTMCell, steps: Tensor) -> Tensor:
        state, peephole = tf.zeros([tf.shape(steps)[1], cell.units]), tf.zeros([cell.units])
        return tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(steps, tf.int64)[0],
            x=steps,
            cs_prev=state,
            h_prev=state,
            w=in_fused_order(ops.concatenate([cell.kernel, cell.recurrent_kernel])),
            b=in_fused_order(cell.bias),
            forget_bias=0,
            cell_clip=-1,
            **dict.fromkeys(("wci", "wcf", "wco"), peephole),
        ).h

    def reverse(steps: Tensor) -> Tensor:
        return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)

    lengths = tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)
    steps = tf.transpose(x, [1, 0, 2])  # [length, batch, width]
    both = run(layer.forward_layer.cell, steps), reverse(run(layer.backward_layer.cell, reverse(steps)))
    return tf.transpose(tf.concat(both, axis=-1), [1, 0, 2])
