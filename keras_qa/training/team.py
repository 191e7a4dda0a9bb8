"""Who trains: the devices of one machine, or the workers that `TF_CONFIG` names.

Every worker takes the same steps. The chief alone validates, keeps time and writes files, and tells the others.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from keras_qa.console import note
from keras_qa.errors import UserError, first_problem
from keras_qa.runtime import start_tensorflow

if TYPE_CHECKING:
    import tensorflow as tf

Role = Literal["chief", "worker"]
DONE, FAILED = b"+", b"-"
MESSAGE_WORDS = 2**20  # every device holds every worker's copy of a message, so a checkpoint goes in parts


class Task(BaseModel):
    type: Role = "worker"
    index: int = 0


class ClusterConfig(BaseModel):
    cluster: dict[Role, list[str]] = {}
    task: Task = Task()

    @property
    def size(self) -> int:
        return sum(map(len, self.cluster.values()))


class Team:
    """One process, which is its own chief."""

    leads = True

    def strategy(self) -> tf.distribute.Strategy:
        tf = start_tensorflow()
        several = len(tf.config.list_logical_devices("GPU")) > 1
        return tf.distribute.MirroredStrategy() if several else tf.distribute.get_strategy()

    def on_chief(self, work: Callable[[], bytes | None]) -> bytes:
        """Does `work` on the chief while the others wait. All get its result, or all stop."""
        return work() or b""

    def highest(self, *values: float) -> list[float]:
        """The highest of each value over all workers."""
        return list(values)


class Cluster(Team):
    """Must be made before TensorFlow runs its first op."""

    def __init__(self, config: ClusterConfig) -> None:
        self._tf = tf = start_tensorflow()
        note(f"Waiting for all {config.size} workers")
        self._strategy = tf.distribute.MultiWorkerMirroredStrategy()
        self.leads = config.task == Task(type="chief" if config.cluster.get("chief") else "worker")
        self._gather = tf.function(  # [values] -> [replicas, values]
            lambda values: self._strategy.gather(self._strategy.run(lambda: values[None]), axis=0),
            [tf.TensorSpec([None], tf.float64)],
            autograph=False,
        )

    def strategy(self) -> tf.distribute.Strategy:
        return self._strategy

    def on_chief(self, work: Callable[[], bytes | None]) -> bytes:
        try:
            result = work() if self.leads else None
        except BaseException as error:
            self._broadcast(FAILED + (str(error).encode() if isinstance(error, UserError) else b"Its log says why."))
            raise
        message = self._broadcast(DONE + (result or b""))
        if message.startswith(FAILED):
            raise UserError(f"The chief stopped. {message[1:].decode()}")
        return message[1:]

    def highest(self, *values: float) -> list[float]:
        return self._highest(np.array(values, np.float64)).tolist()

    def _broadcast(self, content: bytes) -> bytes:
        """The chief's bytes, sent four to a number."""
        size = int(self.highest(len(content) * self.leads)[0])
        words = np.frombuffer((content if self.leads else b"").ljust(size + -size % 4, b"\0"), np.uint32)
        parts = np.array_split(words, len(words) // MESSAGE_WORDS + 1)
        return b"".join(self._highest(part.astype(np.float64)).astype(np.uint32).tobytes() for part in parts)[:size]

    def _highest(self, values: np.ndarray) -> np.ndarray:
        return self._gather(values).numpy().max(axis=0)


def read_cluster() -> ClusterConfig:
    try:
        config = ClusterConfig.model_validate_json(os.environ.get("TF_CONFIG") or "{}")
    except ValidationError as error:
        raise UserError(f"TF_CONFIG must name a cluster of workers: {first_problem(error)}") from error
    if config.size > 1 and not 0 <= config.task.index < len(config.cluster.get(config.task.type, [])):
        raise UserError(f"TF_CONFIG's cluster has no {config.task.type} with index {config.task.index}.")
    return config


def refuse_cluster(command: str) -> None:
    if read_cluster().size > 1:
        raise UserError(f"TF_CONFIG names several workers, and only `train` runs on them. Unset it for `{command}`.")


@contextlib.contextmanager
def joining_team() -> Iterator[Team]:
    if (config := read_cluster()).size <= 1:
        yield Team()
        return
    errors = start_tensorflow().errors
    try:
        yield Cluster(config)
    except (errors.UnavailableError, errors.AbortedError, errors.CancelledError) as error:
        raise UserError("A worker is out of reach. Start the same command on every worker to resume.") from error
