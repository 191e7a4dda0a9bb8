"""The least confidence at which a given share of the answers is right."""

import math
from typing import NamedTuple

import numpy as np

from keras_qa.errors import UserError

MIN_ANSWERS = 50
AMPLE_ANSWERS = 2_000  # with this many, more labels would change little
Z = 1.96  # the target must hold at the low end of a 95% interval, as the best of many cuts flatters the sample


class PrecisionFit(NamedTuple):
    min_confidence: float
    answered: int
    exact: int
    questions: int

    def __str__(self) -> str:
        return (
            f"It answers {_share(self.answered, self.questions)} of the questions, and "
            f"{_share(self.exact, self.answered)} of its answers are exact (with 95% intervals)."
        )


def fit_precision(confidence: np.ndarray, exact: np.ndarray, questions: int, target: float) -> PrecisionFit:
    """Takes each given answer's confidence and whether it is exact. Keeps as many of them as the target allows."""
    levels, level_of = np.unique(-confidence.astype(np.float64), return_inverse=True)  # equal ones go together
    given, right = np.cumsum(np.bincount(level_of)), np.cumsum(np.bincount(level_of, exact))
    enough = given >= MIN_ANSWERS
    low, high = wilson(right, given)
    met = np.flatnonzero(enough & (low >= target))
    if met.size:
        last = met[-1]
        cut = -levels[last : last + 2].mean() if last + 1 < len(levels) else 0.0
        return PrecisionFit(float(cut), int(given[last]), int(right[last]), questions)
    safe = math.floor(100 * low[enough].max(initial=0)) / 100
    advice = f" The most that these questions can show is --precision {safe:g}." if safe > 0 else ""
    if enough.any() and (len(exact) >= AMPLE_ANSWERS or (high[enough] < target).all()):
        raise UserError(f"This model does not safely reach a precision of {target:g}.{advice}")
    raise UserError(
        f"{questions:,} questions, {len(confidence):,} of them answered, are too few to tell whether a precision of "
        f"{target:g} holds. Label more.{advice}"
    )


def wilson(successes: np.ndarray | int, trials: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a proportion."""
    centre, spread = successes + Z**2 / 2, Z * np.sqrt(successes * (trials - successes) / trials + Z**2 / 4)
    return (centre - spread) / (trials + Z**2), (centre + spread) / (trials + Z**2)


def _share(count: int, total: int) -> str:
    low, high = wilson(count, total)
    return f"{count / total:.1%} ({low:.1%} to {high:.1%})"
