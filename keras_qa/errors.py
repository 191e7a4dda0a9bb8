"""Mistakes that the user can put right."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Commands print this as one plain message, with no traceback."""


class BadSettings(UserError):
    """Settings that do not go together, or with which training diverges or runs out of memory."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def first_problem(error: ValidationError) -> str:
    """The place and cause of a validation error, such as `data[2].title: Field required`."""
    problem = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
