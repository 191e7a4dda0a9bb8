"""What the recurrent kernels share. Sequences are [length, batch, width]."""

from collections.abc import Callable
from types import ModuleType

from keras_qa.layers import Tensor
from keras_qa.layers.basics import flat, shaped_as
from keras_qa.layers.kernels.dense import affine_gradients


def over_time(
    tf: ModuleType, step: Callable[..., list[Tensor]], x: Tensor, carried: list[Tensor], backwards: bool = False
) -> Tensor:
    """Stacks the first result of `step(t, *carried)` for each time step of `x`. The others are carried on."""
    length = tf.shape(x)[0]

    def turn(done: Tensor, results: Tensor, *carried: Tensor) -> tuple[Tensor, ...]:
        t = length - 1 - done if backwards else done
        result, *after = step(t, *carried)
        shaped = map(tf.ensure_shape, after, (old.shape for old in carried), strict=True)
        return done + 1, results.write(t, result), *shaped

    start = 0, tf.TensorArray(tf.float32, length), *carried
    return tf.while_loop(lambda done, *_: done < length, turn, start, parallel_iterations=1)[1].stack()


def previous(tf: ModuleType, states: Tensor) -> Tensor:
    return tf.concat([tf.zeros_like(states[:1]), states[:-1]], axis=0)


def all_gradients(tf: ModuleType, x: Tensor, kernel: Tensor, upstream: Tensor) -> list[Tensor]:
    """Those of `affine`, for all time steps in one product each and in the precision of `upstream`."""
    of_x, *of_weights = affine_gradients(*(tf.cast(flat(each), upstream.dtype) for each in (x, kernel, upstream)))
    return [shaped_as(x, of_x), *(tf.cast(gradient, tf.float32) for gradient in of_weights)]
