"""Runs an oracle's trials, or as the chief serves them to workers."""

import gc
import time
import warnings
from typing import Any

import keras
import keras_tuner

from keras_qa import storage
from keras_qa.errors import UserError
from keras_qa.evaluation.scores import Scores
from keras_qa.storage import Path
from keras_qa.tuning.oracle import FINGERPRINT, HYPERBAND_STEPS, build_oracle
from keras_qa.tuning.study import METRICS, Study, Trial

IDLE_SECONDS = 2
FAILED = "failed"
HOPELESS = {"f1": 0.0, "exact": 0.0, "nll": 20.0}


class Tuner(keras_tuner.engine.base_tuner.BaseTuner):
    def __init__(self, study: Study, trials: int | None, folder: Path) -> None:
        self.study = study
        super().__init__(build_oracle(study, trials), directory=str(folder), project_name="oracle")
        if (folder / "oracle/oracle.json").exists():  # KerasTuner resumes only under the same tuner id
            self.oracle.reload()
        if self.oracle.get_space()[FINGERPRINT] != storage.fingerprint(study.identity):
            raise UserError("The chief runs a different search. Give it and every worker the same command and data.")

    def save(self) -> None:
        if isinstance(self.oracle, keras_tuner.Oracle):  # and not a worker's line to the chief's
            self.oracle.save()

    def work(self) -> None:
        """Runs trials until the oracle has no more. KerasTuner's own loop takes even a full disk for a failed trial."""
        while (proposed := self._next()).status != "STOPPED":
            if proposed.status == "IDLE":
                time.sleep(IDLE_SECONDS)
                continue
            scores = self.study.run(self._trial(proposed)).scores
            self.oracle.update_trial(proposed.trial_id, (scores or self._worst()) | {FAILED: float(not scores)})
            proposed.status = "COMPLETED"
            self.on_trial_end(proposed)
            keras.utils.clear_session(free_memory=False)
            gc.collect()

    def serve(self) -> None:
        self.search()
        self.save()

    def ended(self) -> list[Trial]:
        return [self._trial(self.oracle.get_trial(name)) for name in dict.fromkeys(self.oracle.end_order)]

    def _next(self) -> Any:
        with warnings.catch_warnings(action="ignore"):  # scikit-learn's, on fitting so few points
            return self.oracle.create_trial(self.tuner_id)

    def _worst(self) -> Scores:
        """What a failed trial reports. An oracle learns nothing from a failure, and would propose it again."""
        scored = [self._trial(theirs).scores for theirs in self.oracle.get_best_trials(10**6)]
        return next(filter(None, reversed(scored)), HOPELESS)

    def _trial(self, theirs: Any) -> Trial:
        drawn = theirs.hyperparameters.values
        scored = theirs.status == "COMPLETED" and not theirs.metrics.get_last_value(FAILED)
        return Trial(
            name=str(int(theirs.trial_id) + 1),
            changes=self.study.space.changes(drawn),
            share=drawn.get("tuner/epochs", HYPERBAND_STEPS) / HYPERBAND_STEPS,
            scores={name: float(theirs.metrics.get_last_value(name)) for name in METRICS} if scored else None,
        )
