"""Where a run stands in its budget, and what follows from that."""

import math

from pydantic import BaseModel

from keras_qa.config.settings import TrainingConfig

MAX_WARMUP_SHARE = 0.1  # a run of few steps still reaches its full rate


class Position(BaseModel):
    """Everything but the variables that a run needs to carry on."""

    epoch: int = 0
    pool: int = 0
    batch: int = 0  # the next one in the pool
    batches_in_pool: int = 1
    short: bool = False  # whether this pool is cut into short windows
    step: int = 0
    windows: int = 0
    seconds: float = 0.0
    validated_step: int = 0

    def advance(self, pool: int, batch: int, batches_in_pool: int) -> None:
        """Moves past a batch that has been trained on."""
        self.pool, self.batch, self.batches_in_pool = pool, batch + 1, batches_in_pool
        self.step += 1
        if self.batch == batches_in_pool:
            self.pool, self.batch = pool + 1, 0


class Schedule:
    def __init__(self, config: TrainingConfig, pools: int) -> None:
        self.config, self.pools = config, pools

    def progress(self, at: Position) -> float:
        """The share of the budget that is spent."""
        return min(self._spent(at, at.pool + at.batch / at.batches_in_pool), 1.0)

    def short(self, at: Position) -> bool:
        """Whether to train on short windows. Under a budget of epochs this changes only between pools."""
        return self._spent(at, at.pool + 1) < self.config.curriculum_share

    def learning_rate(self, at: Position) -> float:
        config, progress = self.config, self.progress(at)
        curve = math.log1p if config.warmup == "logarithmic" else float
        warm = max(curve(at.step + 1) / curve(max(config.warmup_steps, 1)), progress / MAX_WARMUP_SHARE)
        left = (1 - progress) / config.decay_share if config.decay_share else 1.0
        return config.learning_rate * min(warm, 1.0) * min(left, 1.0)

    def _spent(self, at: Position, pools_done: float) -> float:
        if self.config.minutes:
            return at.seconds / (60 * self.config.minutes)
        assert self.config.epochs
        return (at.epoch + pools_done / self.pools) / self.config.epochs
