"""What it would take for each system that is behind to reach its published score."""

import math
import statistics

from benchmarks.tables.markdown import significant, table
from benchmarks.tables.records import PUBLISHED, Records, behind, budget
from keras_qa.config.presets import PRESETS


def gaps(records: Records) -> str:
    runs = {name: record for name, record in records.items() if name in PUBLISHED and name in PRESETS}

    def line(name: str, run: dict) -> list[str]:
        gap = PUBLISHED[name][1] - run["f1"]
        gain = _gain_of_doubling([other for kin, other in runs.items() if _recurrent(kin) == _recurrent(name)])
        factor = 2 ** (gap / gain)
        questions, hours = (
            significant(factor * spent, 1) for spent in (run["questions_seen"] / 1e6, run["training_seconds"] / 3600)
        )
        return [f"`{name}`", f"{gap:.1f}", budget(run), f"{gain:.1f}", f"{questions} million", hours]

    headings = ["Model", "F1 behind", "Training", "F1 for each doubling", "Questions needed", "Hours needed"]
    return table(headings, (line(name, run) for name, run in runs.items() if behind(name, run)))


def _recurrent(preset: str) -> bool:
    return PRESETS[preset].settings.model.recurrent


def _gain_of_doubling(runs: list[dict]) -> float:
    """The slope of F1 against the logarithm of the questions seen."""
    doublings = [math.log2(run["questions_seen"]) for run in runs]
    return statistics.linear_regression(doublings, [run["f1"] for run in runs]).slope
