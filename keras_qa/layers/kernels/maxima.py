"""The maximum over a short axis."""

from keras import ops

from keras_qa.layers import Tensor
from keras_qa.layers.kernels import mode


def largest(x: Tensor) -> Tensor:
    """[rows, choices, width] -> [rows, width]

    Pooling remembers the winner. A maximum's gradient searches for it again, and takes three times as long.
    """
    if mode.get() != "training":
        return ops.max(x, axis=1)
    pooled = ops.max_pool(ops.expand_dims(x, 2), (x.shape[1], 1), data_format="channels_last")
    return ops.squeeze(pooled, (1, 2))
