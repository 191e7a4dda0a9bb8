"""Operations that have a faster form on TensorFlow. Each gives the same values on every back end."""

import contextlib
import importlib
import threading
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType

import keras
from keras import ops

from keras_qa.layers import Tensor

_plain = threading.local()  # each replica is traced in its own thread


@contextlib.contextmanager
def plain_kernels() -> Iterator[None]:
    """Calls traced inside the block use the forms that XLA can compile."""
    _plain.wanted = True
    try:
        yield
    finally:
        _plain.wanted = False


def _tensorflow() -> ModuleType | None:
    quick = keras.backend.backend() == "tensorflow" and not getattr(_plain, "wanted", False)
    return importlib.import_module("tensorflow") if quick else None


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

    The forms here are quicker than Keras' loop on a CPU, and unlike cuDNN they can be exported to any server.
    """
    tf = _tensorflow()
    if getattr(_plain, "wanted", False):
        layer.forward_layer.use_cudnn = layer.backward_layer.use_cudnn = False
    if tf is None or x.dtype != "float32" or (training and tf.config.list_logical_devices("GPU")):
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the mask is not passed on
            return layer(x, mask=mask, training=training)

    def reverse(steps: Tensor) -> Tensor:
        return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)

    lengths = tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)
    steps = tf.transpose(x, [1, 0, 2])  # [length, batch, width]
    cells = [layer.forward_layer.cell, layer.backward_layer.cell]
    run = _lstms if isinstance(cells[0], keras.layers.LSTMCell) else _grus
    forward, backward = run(tf, cells, [steps, reverse(steps)])
    return tf.transpose(tf.concat([forward, reverse(backward)], axis=-1), [1, 0, 2])


def _lstms(tf: ModuleType, cells: list[keras.layers.LSTMCell], inputs: list[Tensor]) -> list[Tensor]:
    """One fused op for each cell's whole sequence."""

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

    return list(map(run, cells, inputs))


def _grus(tf: ModuleType, cells: list[keras.layers.GRUCell], inputs: list[Tensor]) -> list[Tensor]:
    """One loop for all cells, with the inputs' products taken out of it."""
    pairs = zip(cells, inputs, strict=True)
    projected = tf.stack([tf.tensordot(steps, cell.kernel.value, 1) + cell.bias[0] for cell, steps in pairs], axis=1)
    kernels = tf.stack([cell.recurrent_kernel.value for cell in cells])  # [cells, width, 3 * width]
    biases = tf.stack([cell.bias[1:] for cell in cells])

    def step(state: Tensor, given: Tensor) -> Tensor:  # [cells, batch, width] and [cells, batch, 3 * width]
        x, h = tf.split(given, 3, axis=-1), tf.split(tf.matmul(state, kernels) + biases, 3, axis=-1)
        update, reset = tf.sigmoid(x[0] + h[0]), tf.sigmoid(x[1] + h[1])
        candidate = tf.tanh(x[2] + reset * h[2])
        return candidate + update * (state - candidate)

    states = tf.scan(step, projected, tf.zeros([len(cells), tf.shape(projected)[2], cells[0].units]))
    return tf.unstack(states, len(cells), axis=1)
