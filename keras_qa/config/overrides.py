"""Changes to settings, from `--set key=value` or a recipe."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from keras_qa.config.settings import Settings
from keras_qa.errors import BadSettings, UserError, first_problem, suggestion

type Changes = list[tuple[str, Any]]  # applied in order, so a later one wins

BUDGETS = {"epochs": "minutes", "minutes": "epochs"}


def parse_changes(assignments: Iterable[str], epochs: float | None = None, minutes: float | None = None) -> Changes:
    """The changes that a command line asks for. Values stay text until the settings give them a type."""
    if epochs is not None and minutes is not None:
        raise UserError("Give either --epochs or --minutes, not both.")
    changes: Changes = []
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes key=value, such as --set batch_size=16, and got {assignment!r}.")
        changes.append((key.strip(), value.strip()))
    return changes + [(key, value) for key, value in (("epochs", epochs), ("minutes", minutes)) if value is not None]


def override(settings: Settings, changes: Changes) -> Settings:
    """Applies changes whose keys are `section.name`, or just `name`."""
    sections = settings.model_dump()
    for key, value in changes:
        section, name = _find(key, sections)
        sections[section][name] = value
        if name in BUDGETS:
            sections[section][BUDGETS[name]] = None
    try:
        return Settings.model_validate(sections)
    except ValidationError as error:
        problem = first_problem(error).replace(f"model.{settings.model.family}", "model")
        raise BadSettings(f"Bad setting: {problem}") from error


def bare_name(key: str) -> str:
    """A key without its section."""
    return key.rpartition(".")[2]


def _find(key: str, sections: Mapping[str, Mapping[str, Any]]) -> tuple[str, str]:
    places = {
        spelling: (section, name)
        for section, names in sections.items()
        for name in names.keys() - {"family"}
        for spelling in (name, f"{section}.{name}")
    }
    if key not in places:
        raise UserError(f"Unknown setting {key!r}.{suggestion(key, places) or ' docs/settings.md lists them.'}")
    return places[key]
