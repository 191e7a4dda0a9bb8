"""How fast TensorFlow multiplies large matrices here."""

import timeit
from collections.abc import Iterator

from benchmarks.speed.stages import Row
from keras_qa.runtime import start_tensorflow

SIZE = 2_048


def ceiling() -> Iterator[Row]:
    tf = start_tensorflow()
    for dtype in ("float32", "bfloat16"):
        matrix = tf.cast(tf.random.normal([SIZE, SIZE]), dtype)
        seconds = min(timeit.repeat(lambda matrix=matrix: matrix @ matrix, number=1, repeat=20))
        yield Row(f"Matrix product, {dtype}", "GFLOP/s", 2 * SIZE**3 / seconds / 1e9)
