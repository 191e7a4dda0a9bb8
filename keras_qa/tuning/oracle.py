"""KerasTuner's oracles, which propose trials and remember them."""

import json
from typing import Any

import keras_tuner
from keras_tuner import oracles

from keras_qa import storage
from keras_qa.storage import Path
from keras_qa.tuning.study import Study

HYPERBAND_STEPS = 9  # its shortest trials get a ninth of the budget
FINGERPRINT = "search"  # a constant in the space, by which a worker knows that it has the chief's command


class _WholeFiles(keras_tuner.Oracle):
    """KerasTuner rewrites its files in place, and a kill would cut one short."""

    def save(self) -> None:
        _write(Path(self._get_oracle_fname()), self.get_state())

    def _save_trial(self, trial: Any) -> None:
        _write(Path(self._get_trial_dir(trial.trial_id)) / "trial.json", trial.get_state())


class _Hyperband(_WholeFiles, oracles.HyperbandOracle): ...


class _Bayesian(_WholeFiles, oracles.BayesianOptimizationOracle): ...


class _Random(_WholeFiles, oracles.RandomSearchOracle): ...


def build_oracle(study: Study, trials: int | None) -> keras_tuner.Oracle:
    space = keras_tuner.HyperParameters()
    study.space.declare(space)
    space.Fixed(FINGERPRINT, storage.fingerprint(study.identity))
    shared = {
        "objective": keras_tuner.Objective(study.objective, "min" if study.objective == "nll" else "max"),
        "hyperparameters": space,
        "seed": study.settings.training.seed + 1,  # 0 would mean any
    }
    oracle: keras_tuner.Oracle
    if study.algorithm == "hyperband":
        oracle = _Hyperband(max_epochs=HYPERBAND_STEPS, **shared)
    elif study.algorithm == "bayesian":
        oracle = _Bayesian(num_initial_points=len(study.space.dimensions) + 1, **shared)
    else:
        oracle = _Random(**shared)
    oracle.max_trials, oracle.verbose = trials, 0
    return oracle


def _write(path: Path, state: dict[str, Any]) -> None:
    storage.write_bytes(path, json.dumps(state).encode())
