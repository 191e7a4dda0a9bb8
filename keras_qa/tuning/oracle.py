"""KerasTuner's part: it proposes trials, remembers them, and serves them to workers."""

import contextlib
import gc
import io
import math
import time
import warnings
from typing import Any

import keras
import keras_tuner

from keras_qa.tuning.study import METRICS, Study, Trial

HYPERBAND_STEPS = 9  # its shortest trials get a ninth of the budget
IDLE_SECONDS = 2


class Tuner(keras_tuner.engine.base_tuner.BaseTuner):
    def __init__(self, study: Study, trials: int | None, folder: str) -> None:
        self.study = study
        with contextlib.redirect_stdout(io.StringIO()):  # that it is resuming
            super().__init__(_oracle(study, trials), directory=folder, project_name="oracle")

    def work(self) -> None:
        """Runs trials until the oracle, here or on the chief, has no more.

        KerasTuner's own loop takes any error for a failed trial, even a full disk.
        """
        while (proposed := self._next()).status != "STOPPED":
            if proposed.status == "IDLE":
                time.sleep(IDLE_SECONDS)
                continue
            scores = self.study.run(self._trial(proposed)).scores
            if scores:
                self.oracle.update_trial(proposed.trial_id, scores)
            proposed.status = "COMPLETED" if scores else "FAILED"
            self.on_trial_end(proposed)
            keras.utils.clear_session(free_memory=False)
            gc.collect()

    def serve(self) -> None:
        """As the chief: hands out trials until they are all done."""
        self.search()
        self.save()

    def ended(self) -> list[Trial]:
        return [self._trial(self.oracle.get_trial(name)) for name in dict.fromkeys(self.oracle.end_order)]

    def _next(self) -> Any:
        with warnings.catch_warnings(action="ignore"):  # scikit-learn's, on fitting so few points
            return self.oracle.create_trial(self.tuner_id)

    def _trial(self, theirs: Any) -> Trial:
        drawn, done = theirs.hyperparameters.values, theirs.status == "COMPLETED"
        return Trial(
            name=str(int(theirs.trial_id) + 1),
            changes=self.study.space.changes(drawn),
            share=drawn.get("tuner/epochs", HYPERBAND_STEPS) / HYPERBAND_STEPS,
            scores={name: float(theirs.metrics.get_last_value(name)) for name in METRICS} if done else None,
        )


def _oracle(study: Study, trials: int | None) -> keras_tuner.Oracle:
    space = keras_tuner.HyperParameters()
    study.space.declare(space)
    shared = {
        "objective": keras_tuner.Objective(study.objective, "min" if study.objective == "nll" else "max"),
        "hyperparameters": space,
        "seed": study.settings.training.seed + 1,  # 0 would mean any
        "max_consecutive_failed_trials": math.inf,
    }
    if study.algorithm == "hyperband":
        oracle = keras_tuner.oracles.HyperbandOracle(max_epochs=HYPERBAND_STEPS, **shared)
    elif study.algorithm == "bayesian":
        oracle = keras_tuner.oracles.BayesianOptimizationOracle(num_initial_points=len(space.space) + 1, **shared)
    else:
        oracle = keras_tuner.oracles.RandomSearchOracle(**shared)
    oracle.max_trials, oracle.verbose = trials, 0
    return oracle
