"""Tables, and their places in a page."""

from collections.abc import Iterable


def table(headings: list[str], lines: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, ["---"] * len(headings), *lines))


def significant(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def filled(page: str, **tables: str) -> str:
    """Each table replaces what stands between `<!-- its name -->` and the next `<!-- end -->`."""
    for name, content in tables.items():
        before, rest = page.split(opening := f"<!-- {name} -->")
        page = f"{before}{opening}\n\n{content}\n{rest[rest.index('<!-- end -->') :]}"
    return page
