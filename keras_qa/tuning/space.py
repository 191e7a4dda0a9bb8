"""A search space: the settings to vary and their values, as TOML."""

import pathlib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, StrictInt, TypeAdapter, ValidationError, model_validator

from keras_qa.config.base import Frozen
from keras_qa.config.overrides import BUDGETS, Changes, bare_name
from keras_qa.config.recipe import read_toml
from keras_qa.config.settings import VocabularyConfig
from keras_qa.errors import UserError, first_problem
from keras_qa.inference.folder import ModelSource
from keras_qa.storage import Path

BUNDLED = pathlib.Path(__file__).parent / "spaces"
NOT_SEARCHED = {*BUDGETS, *VocabularyConfig.model_fields}

Choices = Annotated[list[bool | int | float | str], Field(min_length=1)]


class Range(Frozen):
    """Of whole numbers, if both ends are."""

    min: StrictInt | float
    max: StrictInt | float
    log: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min >= self.max or (self.log and self.min <= 0):
            raise ValueError("min must be below max, and above 0 with log")
        return self


class Dimension(Frozen):
    setting: str
    values: Choices | Range
    when: tuple[str, str] | None = None  # it applies only if this other setting has this value

    @property
    def name(self) -> str:
        return f"{self.setting} if {self.when[0]} is {self.when[1]}" if self.when else self.setting

    @property
    def extremes(self) -> list[Any]:
        return [self.values.min, self.values.max] if isinstance(self.values, Range) else self.values


class Space(Frozen):
    dimensions: list[Dimension]

    def declare(self, hyperparameters: Any) -> None:
        """Adds each dimension to KerasTuner's. A choice is known there by its index, so it keeps its type."""
        for dimension in self.dimensions:
            name, values = dimension.name, dimension.values
            if not isinstance(values, Range):
                hyperparameters.Choice(name, list(range(len(values))))
                continue
            whole = isinstance(values.min, int) and isinstance(values.max, int)
            kind = hyperparameters.Int if whole else hyperparameters.Float
            kind(name, values.min, values.max, sampling="log" if values.log else "linear")

    def changes(self, drawn: Mapping[str, Any]) -> Changes:
        """The settings for one of KerasTuner's draws."""
        chosen: dict[str, Any] = {}
        for dimension in self.dimensions:
            if dimension.when and str(chosen[dimension.when[0]]).lower() != dimension.when[1]:
                continue
            value = drawn[dimension.name]
            if not isinstance(dimension.values, Range):
                value = dimension.values[value]
            elif isinstance(value, float):
                value = float(f"{value:.3g}")
            chosen[dimension.setting] = value
        return list(chosen.items())


def choose_space(source: ModelSource, fixed: Changes, file: str | None) -> Space:
    """The user's space, or else the family's without the settings that the user has fixed."""
    names = {bare_name(key) for key, _ in fixed}
    if file:
        space = read_space(Path(file))
        if both := names & {dimension.setting for dimension in space.dimensions}:
            raise UserError(f"--set fixes {min(both)}, and {file} varies it.")
        return space
    family = source.info.settings.model.family
    words = "trained-words" if source.trained else "qanet" if family == "qanet" else "recurrent"
    space = read_space(Path(BUNDLED / f"{'encoder' if family == 'encoder' else words}.toml"))
    if "learning_rate" in names:  # a rate suits one optimizer
        names.add("optimizer")
    given = {(bare_name(key), str(value).lower()) for key, value in fixed}
    settled = [d.model_copy(update={"when": None}) if d.when in given else d for d in space.dimensions]
    kept = {d.name: d for d in settled if d.setting not in names and not (d.when and d.when[0] in names)}
    if not kept:
        raise UserError("--set fixes every setting of the default space. Give --space.")
    return Space(dimensions=list(kept.values()))


def read_space(path: Path) -> Space:
    table = read_toml(path)
    try:
        conditions = TypeAdapter(dict[str, dict[str, dict[str, Any]]]).validate_python(table.pop("when", {}))
    except ValidationError as error:
        raise UserError(f"{path}: a condition is a table such as [when.optimizer.adadelta].") from error

    dimensions = list(_dimensions(path, table))
    for parent, cases in conditions.items():
        choices = [str(value).lower() for d in dimensions if d.name == parent for value in d.extremes]
        for value, case in cases.items():
            if value not in choices:
                raise UserError(f"{path}: [when.{parent}.{value}] needs {value} among the choices of {parent}.")
            dimensions += _dimensions(path, case, (parent, value))
    if not dimensions:
        raise UserError(f"{path} names no setting to search.")
    return Space(dimensions=dimensions)


def _dimensions(path: Path, table: dict[str, Any], when: tuple[str, str] | None = None) -> Iterator[Dimension]:
    for key, values in table.items():
        if key in ("model", "training", "windows") and isinstance(values, dict):
            yield from _dimensions(path, values, when)
        elif (setting := bare_name(key)) in NOT_SEARCHED:
            raise UserError(f"{path}: {key} cannot be searched, as all trials share their data and their budget.")
        elif not isinstance(values, dict | list):
            raise UserError(f"{path}: {key} needs a list, or {{ min = ..., max = ... }}. --set fixes a value.")
        else:
            try:
                parsed = Range(**values) if isinstance(values, dict) else TypeAdapter(Choices).validate_python(values)
            except ValidationError as error:
                raise UserError(f"{path}: {key}: {first_problem(error)}") from error
            yield Dimension(setting=setting, values=parsed, when=when)
