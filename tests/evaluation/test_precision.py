import numpy as np
import pytest

from keras_qa import UserError
from keras_qa.evaluation.precision import fit_precision, wilson


def sample(size, seed, skill=1.0):
    random = np.random.default_rng(seed)
    confidence = random.random(size)
    return confidence, random.random(size) < skill * confidence


def test_the_target_holds_on_unseen_questions_without_giving_up_too_many():
    fit = fit_precision(*sample(4000, seed=0), questions=5000, target=0.8)
    confidence, exact = sample(100_000, seed=1)
    assert 0.8 <= exact[confidence >= fit.min_confidence].mean() < 0.84
    assert f"{fit.answered / 5000:.1%} (" in str(fit)


@pytest.mark.parametrize(
    ("size", "skill", "message"), [(0, 1, "too few"), (40, 1, "too few"), (4000, 0.5, "does not safely")]
)
def test_a_target_that_the_data_cannot_show_is_refused(size, skill, message):
    confidence, exact = sample(size, 0, skill)
    with pytest.raises(UserError, match=message):
        fit_precision(confidence, exact, size, target=0.9)


@pytest.mark.parametrize("size", [120, 4000])
def test_a_refusal_names_the_highest_target_that_passes(size):
    answers = sample(size, seed=0, skill=0.8)
    with pytest.raises(UserError) as refused:
        fit_precision(*answers, size, target=0.9)
    highest = float(str(refused.value).split()[-1].rstrip("."))
    assert fit_precision(*answers, size, highest).answered >= 50
    with pytest.raises(UserError):
        fit_precision(*answers, size, highest + 0.01)


def test_wilson_s_interval():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe (1998)
