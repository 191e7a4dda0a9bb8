import random

import pytest

from keras_qa import UserError
from keras_qa.config.presets import PRESETS
from keras_qa.inference.folder import ModelInfo, ModelSource
from keras_qa.inference.sources import training_settings
from keras_qa.storage import Path
from keras_qa.tuning.space import choose_space, read_space


def draws(space):
    import keras_tuner

    declared, seeds = keras_tuner.HyperParameters(), random.Random(0)
    space.declare(declared)
    return [
        dict(space.changes({h.name: h.random_sample(seeds.randrange(9999)) for h in declared.space})) for _ in range(40)
    ]


def preset(name):
    return ModelSource(name, ModelInfo(settings=PRESETS[name].settings))


@pytest.mark.parametrize("name", PRESETS)
def test_every_draw_from_a_default_space_is_valid(name):
    for changes in draws(choose_space(preset(name), [], None)):
        assert training_settings(preset(name), list(changes.items())).by_name().items() >= changes.items()


def test_each_optimizer_gets_its_own_rates_and_fixed_settings_are_left_alone():
    found = draws(choose_space(preset("qanet"), [("model.heads", "4")], None))
    assert {(c["optimizer"], c["learning_rate"] >= 0.1) for c in found} == {("adamw", False), ("adadelta", True)}
    assert found[0].keys() == {"optimizer", "learning_rate", "warmup_steps", "blocks", "char_width"}
    assert all(
        c["learning_rate"] >= 0.1 for c in draws(choose_space(preset("qanet"), [("optimizer", "adadelta")], None))
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no setting"),
        ("width = ", "not TOML"),
        ("width = 8", "needs a list"),
        ("width = []", "at least 1"),
        ("dropout = {min = 0, max = 0.5, log = true}", "above 0 with log"),
        ("dropout = {min = 0.1, most = 0.5}", "dropout: max"),
        ("[training]\nepochs = [1, 2]", "cannot be searched"),
        ("width = [8]\n[when.cell.gru]\ndropout = [0]", "needs gru among the choices of cell"),
    ],
)
def test_a_broken_space_is_explained(text, message, tmp_path):
    (tmp_path / "space.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_space(Path(tmp_path / "space.toml"))
