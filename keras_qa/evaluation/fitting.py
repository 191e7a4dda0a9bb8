"""The statistics behind a calibration."""

from collections.abc import Sequence

import numpy as np

BINS = 10
PRIOR_STRENGTH = 2.0  # keeps a fit to a few questions near the weights it started from
FITTED_TRUST = 10.0  # an earlier fit counts as much as about fifty questions
RELUCTANCE = 0.25  # moving the threshold by 1 must gain this many times √questions: about one standard error


def best_threshold(null_scores: np.ndarray, gains: np.ndarray, prior: float = 0.0, reluctance: float = 0.0) -> float:
    """The threshold with the best total score, given what each question gains by being answered.

    Rows with equal null scores go together. Of equally good thresholds, the one nearest to `prior` wins.
    """
    levels, level_of = np.unique(null_scores, return_inverse=True)
    totals = np.concatenate([[0], np.cumsum(np.bincount(level_of, gains))])  # answering the lowest 0, 1, ... levels
    lower, upper = np.concatenate([[-np.inf], levels]), np.concatenate([levels, [np.inf]])
    inset = np.minimum((upper - lower) / 2, 0.5)
    thresholds = np.clip(prior, lower + inset, upper - inset)
    return float(thresholds[np.argmax(totals - (reluctance + 1e-9) * np.abs(thresholds - prior))])


def logistic(
    features: np.ndarray, outcomes: np.ndarray, prior: Sequence[float], trust: float = 0.0
) -> tuple[float, ...]:
    """Logistic regression on `features` [n, k] with a Gaussian prior, by damped Newton steps."""
    x, start = features.astype(np.float64), np.array(prior)
    strength = PRIOR_STRENGTH + trust * np.sum(x**2, axis=0) / max(len(x), 1)  # in step with each feature's scale

    def cost(weights: np.ndarray) -> float:
        z = x @ weights
        return np.sum(np.logaddexp(0, z) - outcomes * z) + np.sum(strength / 2 * (weights - start) ** 2)

    weights = start
    for _ in range(30):
        p = np.exp(-np.logaddexp(0, -x @ weights))
        gradient = x.T @ (p - outcomes) + strength * (weights - start)
        step = np.linalg.solve((x.T * p * (1 - p)) @ x + np.diag(strength), gradient)
        weights = min((weights - step / 4**n for n in range(6)), key=cost)
    return tuple(weights.tolist())


def confidence_bins(confidence: np.ndarray) -> np.ndarray:
    return np.minimum((confidence * BINS).astype(int), BINS - 1)


def calibration_error(confidence: np.ndarray, outcomes: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    return float(np.abs(np.bincount(confidence_bins(confidence), confidence - outcomes)).sum() / len(confidence))
