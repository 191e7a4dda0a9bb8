"""Work on repeated rows, done once."""

from collections.abc import Callable

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import tensorflow

ROW_STEP = 32  # oneDNN compiles and keeps a kernel for each number of rows


def per_distinct_row(function: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """Applies a row-wise `function` to integer `rows` [n, k], computing repeated rows once where shapes may vary."""
    tf = tensorflow()
    if tf is None:
        return function(rows)
    with tf.device("CPU:0"):
        distinct, occurrences = tf.raw_ops.UniqueV2(x=rows, axis=[0])
    padded = tf.pad(distinct, [[0, -tf.shape(distinct)[0] % ROW_STEP], [0, 0]])
    values = function(tf.ensure_shape(padded, [None, rows.shape[1]]))
    # In float32, as the gradient of a frequent word is a long sum.
    return tf.cast(tf.gather(tf.cast(values, tf.float32), tf.reshape(occurrences, [-1])), values.dtype)
