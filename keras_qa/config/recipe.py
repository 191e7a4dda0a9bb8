"""A recipe: the files, the model and the settings of a whole run, as TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError, field_validator

from keras_qa.answer import BlankAnswers
from keras_qa.config.base import Frozen
from keras_qa.config.overrides import Changes
from keras_qa.config.presets import PRESETS
from keras_qa.errors import UserError, first_problem, suggestion
from keras_qa.shipped import DEFAULT_MODEL


class Recipe(Frozen):
    extends: str | None = None  # another recipe, whose keys and settings this one adds to or replaces
    model: str | None = None
    train: list[str] = []
    dev: str | None = None
    dev_titles: list[str] = []  # validate on only these articles of `dev`
    test: str | None = None
    vectors: str | None = None
    blank_answers: BlankAnswers | None = None
    settings: dict[str, Any] = {}

    @field_validator("train", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @property
    def changes(self) -> Changes:
        changes: Changes = []
        for key, value in self.settings.items():
            changes += [(f"{key}.{k}", v) for k, v in value.items()] if isinstance(value, dict) else [(key, value)]
        return changes


def read_recipe(path: Path, extended_by: tuple[Path, ...] = ()) -> Recipe:
    recipe = _read_one(path)
    if recipe.extends is None:
        return recipe
    if path.resolve() in extended_by:
        raise UserError(f"{path} extends itself.")
    base = read_recipe(Path(recipe.extends), (*extended_by, path.resolve()))
    settings = {key: value for key, value in base.changes if key not in dict(recipe.changes)} | dict(recipe.changes)
    return base.model_copy(update=recipe.model_dump(exclude_defaults=True) | {"settings": settings})


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}") from error


def _read_one(path: Path) -> Recipe:
    """Relative paths in a recipe start at the recipe's own folder."""
    fields = read_toml(path)
    try:
        if unknown := sorted(fields.keys() - Recipe.model_fields.keys()):
            hint = suggestion(unknown[0], Recipe.model_fields) or " Settings go under [settings]."
            raise UserError(f"{path}: unknown key {unknown[0]!r}.{hint}")
        recipe = Recipe.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}") from error

    def beside(source: str | None) -> str | None:
        if source is None or source.startswith("tfds:") or "://" in source:
            return source
        return str(path.parent / os.path.expanduser(source))

    located: dict[str, Any] = {name: beside(getattr(recipe, name)) for name in ("extends", "dev", "test", "vectors")}
    if recipe.model and recipe.model not in (DEFAULT_MODEL, *PRESETS) and (path.parent / recipe.model).is_dir():
        located["model"] = str((path.parent / recipe.model).absolute())
    return recipe.model_copy(update={"train": [beside(source) for source in recipe.train], **located})
