"""Progress and notes, on stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

LOG_SECONDS = 30


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (count != 1)}"


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Yields `show(share done, detail)`: a live bar on a terminal, and an occasional line in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    live = sys.stderr.isatty()
    columns = TextColumn(title), BarColumn(bar_width=20), TaskProgressColumn(), TextColumn("{task.description}")
    logged = time.monotonic()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not live) as bar:
        task = bar.add_task("", total=1)

        def show(done: float, detail: str) -> None:
            nonlocal logged
            bar.update(task, completed=done, description=detail)
            if not live and time.monotonic() - logged >= LOG_SECONDS:
                logged = time.monotonic()
                note(f"{title} {done:4.0%}  {detail}")

        yield show
