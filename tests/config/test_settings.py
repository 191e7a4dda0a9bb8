from pathlib import Path

import pytest

from keras_qa.config.overrides import override, parse_changes
from keras_qa.config.presets import PRESETS
from keras_qa.config.recipe import read_recipe
from keras_qa.errors import UserError
from pipeline.recipes import BUNDLED

BIDAF = PRESETS["bidaf"].settings


def test_values_take_their_setting_s_type():
    settings = override(BIDAF, parse_changes(["model.width=64", "learning_rate = 1e-3", "match_features=false"]))
    assert (settings.model.width, settings.training.learning_rate, settings.model.match_features) == (64, 1e-3, False)


def test_the_last_budget_replaces_the_other():
    training = override(BIDAF, parse_changes(["epochs=9"], minutes=2)).training
    assert (training.epochs, training.minutes) == (None, 2)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["batchsize=8"], "Did you mean 'batch_size'"),
        (["training.width=8"], "Unknown setting"),
        (["width=wide"], "model.width: Input should be a valid integer"),
        (["learning_rate=nan"], "training.learning_rate"),
        (["windows.size=8", "windows.overlap=8"], r"overlap \(8\) must be smaller than size \(8\)"),
        (["width"], "key=value"),
    ],
)
def test_a_bad_setting_is_named(assignments, message):
    with pytest.raises(UserError, match=message):
        override(BIDAF, parse_changes(assignments))


def test_a_window_must_fit_an_encoder_s_positions():
    with pytest.raises(UserError, match="has 512"):
        override(PRESETS["minilm"].settings, [("windows.size", 500)])


@pytest.mark.parametrize("name", PRESETS)
def test_a_bare_key_names_one_setting(name):
    names = [key for section in PRESETS[name].settings.model_dump().values() for key in section]
    assert len(names) == len(set(names))


def test_a_recipe_s_paths_start_at_its_folder(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('train = "a.json"\ndev = "tfds:squad/v2.0"\n[settings]\nepochs = 2\nmodel.width = 7\n')
    recipe = read_recipe(path)
    assert (recipe.train, recipe.dev) == ([str(tmp_path / "a.json")], "tfds:squad/v2.0")
    assert recipe.changes == [("epochs", 2), ("model.width", 7)]


@pytest.mark.parametrize(
    ("text", "message"),
    [('vector = "x"', "Did you mean 'vectors'"), ("epochs = 3", r"under \[settings\]"), ("train = ", "not TOML")],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_recipe(tmp_path / "bad.toml")


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_recipes_change_real_settings(name):
    recipe = read_recipe(BUNDLED[name])
    settings = PRESETS[recipe.model or "minilm"].settings
    assert override(settings, recipe.changes) != settings


@pytest.mark.parametrize("preset", [name for name in PRESETS if f"posters/{name}" in BUNDLED])
def test_each_poster_recipe_leaves_out_this_project_s_additions(preset):
    recipe = read_recipe(BUNDLED[f"posters/{preset}"])
    settings = override(PRESETS[preset].settings, recipe.changes)
    assert (recipe.model, recipe.dev, len(recipe.dev_titles)) == (preset, "tfds:squad/v2.0", 16)
    published = ("adamw", 1e-3) if preset.startswith(("dcn", "qanet")) else ("adadelta", 0.5)
    assert (settings.training.optimizer, settings.training.learning_rate) == published
    assert (settings.model.match_features, settings.training.curriculum_share, settings.training.epochs) == (
        False,
        0,
        30,
    )


def test_in_a_recipe_a_listed_name_wins_over_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bidaf").mkdir()
    for written, meant in (("bidaf", "bidaf"), ("./bidaf", str(tmp_path / "bidaf"))):
        (tmp_path / "r.toml").write_text(f'model = "{written}"')
        assert read_recipe(Path("r.toml")).model == meant


def test_a_recipe_extends_another_but_not_itself(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/a.toml").write_text('train = "t.json"\nmodel = "dcn"\n[settings]\nepochs = 2\nseed = 1')
    (tmp_path / "b.toml").write_text('extends = "base/a.toml"\nmodel = "qanet"\n[settings]\nseed = 5')
    recipe = read_recipe(tmp_path / "b.toml")
    assert (recipe.train, recipe.model) == ([str(tmp_path / "base/t.json")], "qanet")
    assert recipe.changes == [("epochs", 2), ("seed", 5)]
    (tmp_path / "base/a.toml").write_text('extends = "../b.toml"')
    with pytest.raises(UserError, match="extends itself"):
        read_recipe(tmp_path / "b.toml")


def test_training_windows_must_span_two_segments():
    with pytest.raises(UserError, match="two segments of 30"):
        override(PRESETS["qanet-xl"].settings, [("segment", 30)])
