import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from keras_qa.data.examples import Gold, Question
from keras_qa.evaluation.assessment import Assessment
from keras_qa.evaluation.fitting import best_threshold, calibration_error, logistic
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.graph import Reading


def assessment(null_scores, golds):
    """Every row's best span is "Ida"."""
    rows = len(golds)
    questions = [Question("", "?", (Gold(gold, 0),) if gold else ()) for gold in golds]
    scores = tf.constant([[-null, -null - 2] for null in null_scores], tf.float32)
    spans = tf.fill([rows, 2], "Ida"), scores, tf.fill([rows, 2], 0), tf.fill([rows, 2], 3)
    return Assessment(questions, Reading(tf.fill([rows], "ok"), *spans, tf.zeros(rows)), np.ones(rows, bool))


def test_the_threshold_falls_between_a_right_answer_and_a_wrong_one():
    assessed = assessment([0.2, 0.6], ["Ida", None])
    calibration = assessed.calibrate(Calibration())
    assert 0.2 <= calibration.threshold < 0.6
    assert assessed.scores(calibration)["f1"] == 100


def test_one_question_does_not_throw_a_fitted_threshold_far():
    assert assessment([-9, -8], [None, "Bo"]).calibrate(Calibration(fitted=True)).threshold == 0
    assert assessment([-9, -8] * 20, [None, "Bo"] * 20).calibrate(Calibration(fitted=True)).threshold < -9


def test_one_sure_miss_does_not_ruin_a_fitted_confidence():
    prior, sure = Calibration(fitted=True, correct=(1.0, -0.06, 0.66)), assessment([-15], ["Ida"])
    before, after = (sure.scores(each)["ece"] for each in (prior, assessment([-15], ["Bo"]).calibrate(prior)))
    assert before < after < before + 0.02


def test_data_with_no_unanswerable_question_leaves_abstention_alone():
    prior = Calibration(threshold=1.5, unanswerable=(0.7, 0.1))
    fitted = assessment([0.2, 9], ["Ida", "Ida"]).calibrate(prior)
    assert (fitted.threshold, fitted.unanswerable) == (prior.threshold, prior.unanswerable)


def test_fitting_makes_an_overconfident_model_honest():
    random = np.random.default_rng(0)
    null_scores = random.normal(0, 8, 3000)
    unanswerable = random.random(3000) < 1 / (1 + np.exp(-null_scores / 8))
    golds = [None if none else random.choice(["Ida", "Bo"], p=[0.7, 0.3]) for none in unanswerable]
    fitted = assessment(null_scores[:1500], golds[:1500]).calibrate(Calibration())
    unseen = assessment(null_scores[1500:], golds[1500:])
    assert unseen.scores(fitted)["ece"] < 0.04 < 0.15 < unseen.scores(Calibration())["ece"]


@given(st.lists(st.tuples(st.integers(-3, 3), st.sampled_from([-1, 0, 0.5, 1])), min_size=1, max_size=12))
def test_no_threshold_beats_the_best_even_with_ties(rows):
    null_scores, gains = np.array(rows, float).T
    best = max(gains[null_scores <= threshold].sum() for threshold in range(-4, 4))
    assert gains[null_scores <= best_threshold(null_scores, gains)].sum() == best


def test_separable_or_empty_data_gives_finite_weights():
    assert np.abs(logistic(np.array([[-30, 1], [30, 1]]), np.array([1, 0]), (0.5, 0))).max() < 5
    assert logistic(np.zeros((0, 2)), np.zeros(0), (0.5, 0)) == (0.5, 0)


def test_calibration_error():
    assert calibration_error(np.array([1, 1, 0.25, 0.25]), np.array([1, 0, 1, 0])) == pytest.approx(0.375)
