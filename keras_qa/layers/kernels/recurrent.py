"""Recurrent layers in forms that are quicker than Keras' loop on a CPU, and that any server can run, unlike cuDNN."""

import warnings
from types import ModuleType

import keras

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import mode, tensorflow, with_gradient
from keras_qa.layers.kernels.gru import gru
from keras_qa.layers.kernels.lstm import lstm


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
        run = lstm if isinstance(cell, keras.layers.LSTMCell) else gru
        outputs.append(_rearranged(tf, tf.cast(run(tf, cell, _rearranged(tf, x, there, back)), x.dtype), back, there))
    return tf.concat(outputs, axis=-1)


def _rearranged(tf: ModuleType, x: Tensor, there: Tensor, back: Tensor) -> Tensor:
    """Permutes the vectors of `x` [a, b, width] by their flat numbers `there` [b, a]. `back` [a, b] undoes that."""

    def take(x: Tensor, numbers: Tensor) -> Tensor:
        return tf.gather(tf.reshape(x, [-1, x.shape[-1]]), numbers)

    return with_gradient(lambda x: (take(x, there), lambda upstream: take(upstream, back)))(x)
