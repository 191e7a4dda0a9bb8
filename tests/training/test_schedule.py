import pytest

from keras_qa.config.settings import TrainingConfig
from keras_qa.training.schedule import Position, Schedule


@pytest.mark.parametrize(
    ("step", "seconds", "share"), [(0, 0, 0.1), (9, 1, 1), (500, 40, 1), (900, 70, 0.5), (999, 100, 0)]
)
def test_the_rate_warms_up_holds_and_decays(step, seconds, share):
    config = TrainingConfig(epochs=None, minutes=100 / 60, learning_rate=1, warmup_steps=10, decay_share=0.6)
    assert Schedule(config, pools=4).learning_rate(Position(step=step, seconds=seconds)) == pytest.approx(share)


def test_a_logarithmic_warm_up_is_two_thirds_done_after_a_tenth_of_its_steps():
    config = TrainingConfig(learning_rate=1, warmup="logarithmic", warmup_steps=999)
    assert Schedule(config, pools=4).learning_rate(Position(step=98)) == pytest.approx(2 / 3)


def test_short_windows_come_first_and_never_last():
    schedule = Schedule(TrainingConfig(epochs=1, curriculum_share=0.7), pools=5)
    assert [schedule.short(Position(pool=pool)) for pool in range(5)] == [True, True, True, False, False]
    assert not Schedule(TrainingConfig(epochs=1, curriculum_share=1), pools=1).short(Position())
