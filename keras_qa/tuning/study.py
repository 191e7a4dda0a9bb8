"""What a search compares, and how one of its trials is trained."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from keras_qa.config.overrides import Changes
from keras_qa.config.settings import Settings
from keras_qa.console import note
from keras_qa.data.manifest import PreparedData
from keras_qa.errors import BadSettings
from keras_qa.evaluation.scores import Scores
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.sources import training_settings
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Identity, Path
from keras_qa.text.vocabulary import VOCABULARY_FILE
from keras_qa.training.run import check_data, run_identity, train_model
from keras_qa.tuning.space import Space

Algorithm = Literal["bayesian", "hyperband", "random"]
Objective = Literal["f1", "exact", "nll"]
METRICS = "f1", "exact", "nll"


class Trial(NamedTuple):
    name: str
    changes: Changes
    share: float = 1.0  # of the budget
    scores: Scores | None = None  # None until it has run, or if it failed


@dataclass(frozen=True)
class Study:
    source: ModelSource
    data: PreparedData
    fixed: Changes  # the user's, with the budget
    space: Space
    algorithm: Algorithm
    objective: Objective
    out: Path

    @property
    def settings(self) -> Settings:
        return training_settings(self.source, self.fixed)

    @property
    def identity(self) -> Identity:
        space = {dimension.name: dimension.model_dump(mode="json")["values"] for dimension in self.space.dimensions}
        search = {"space": space, "algorithm": self.algorithm, "objective": self.objective}
        return run_identity(self.source, self.settings, self.data) | search

    def check(self) -> None:
        """Finds a mistake now, and not in the trial that first meets it."""
        check_data(self.source, self.settings, self.data)
        for dimension in self.space.dimensions:
            for value in dimension.extremes:
                training_settings(self.source, [*self.fixed, (dimension.setting, value)])

    def ranked(self, trials: list[Trial]) -> list[Trial]:
        """Scores compare only at an equal budget, so longer trials come first. The lower loss wins a tie."""
        sign = 1 if self.objective == "nll" else -1
        return sorted(
            trials, key=lambda t: (-t.share, sign * t.scores[self.objective], t.scores["nll"]) if t.scores else (0,)
        )

    def changes_of(self, trial: Trial) -> Changes:
        training = self.settings.training
        unit, budget = ("minutes", training.minutes) if training.minutes else ("epochs", training.epochs)
        assert budget
        return [*self.fixed, *trial.changes, (unit, budget if trial.share == 1 else budget * trial.share)]

    def settings_of(self, trial: Trial) -> Settings:
        return training_settings(self.source, self.changes_of(trial))

    def run(self, trial: Trial) -> Trial:
        """Trains, resumes or looks up a trial. Its folder keeps the scores and the curves, and not the weights."""
        folder = self.out / "trials" / trial.name
        note(f"Trial {trial.name}{': ' * bool(trial.changes)}{' '.join(f'{k}={v}' for k, v in trial.changes)}")
        try:
            settings = self.settings_of(trial)
            info = train_model(self.source, settings, self.data, folder)
        except BadSettings as error:
            note(f"Trial {trial.name} failed. {error}")
            return trial
        assert info
        scores = {name: info.scores["validation"][name] for name in METRICS}
        if (folder / info.weights).exists():
            self._log(trial, settings, scores, folder)
            for name in (VOCABULARY_FILE, info.weights):
                (folder / name).unlink(missing_ok=True)
        return trial._replace(scores=scores)

    def _log(self, trial: Trial, settings: Settings, scores: Scores, folder: Path) -> None:
        tf = start_tensorflow()
        from tensorboard.plugins.hparams import api

        from keras_qa.training.run import TENSORBOARD

        values = settings.by_name()
        varied = {d.setting: values[d.setting] for d in self.space.dimensions if values[d.setting] is not None}
        writer = tf.summary.create_file_writer(str(folder / TENSORBOARD), filename_suffix=".hparams")
        with writer.as_default(step=0):
            api.hparams(varied | {"budget_share": trial.share}, trial.name)
            for name, value in scores.items():
                tf.summary.scalar(f"best/{name}", value)
        writer.close()
