"""What every command shares: options, and one plain message for a user's mistake.

Commands import their work inside their bodies, so that `--help` loads nothing heavy.
"""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from keras_qa.answer import BlankAnswers
from keras_qa.console import note
from keras_qa.errors import UserError
from keras_qa.runtime import quiet_logs
from keras_qa.shipped import DEFAULT_MODEL

type Command = Callable[..., None]
COLLECT_AFTER = 100_000  # new objects; the default is 2,000
BUCKET_ERRORS = "PermissionDeniedError", "UnauthenticatedError"  # TensorFlow's, which is too slow to import here

_SOURCES = "a model folder, a checkpoint folder or hf://owner/name"
Model = Annotated[str, typer.Option(help=f"A name from `keras-qa models`, {_SOURCES}.")]
Voters = Annotated[
    list[str] | None, typer.Option("--model", help=f"{DEFAULT_MODEL} (the default), {_SOURCES}. Several vote.")
]
FORMATS = "SQuAD or Label Studio JSON, JSON Lines, Parquet, CSV, TSV, xlsx, or tfds:squad/v2.0"
Input = Annotated[str, typer.Option("--input", help=f"Questions: {FORMATS}.")]
Blanks = Annotated[BlankAnswers | None, typer.Option(help="What a blank answer in a table means.")]
Data = Annotated[str, typer.Option(help="The folder that `prepare` wrote.")]
Epochs = Annotated[float | None, typer.Option(help="Train for this many passes over the data.")]
Minutes = Annotated[float | None, typer.Option(help="Train for this long, counted across resumes.")]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class PlainCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Reads `--train a b`, which is what a shell makes of a glob, as `--train a --train b`."""
        spread: list[str] = []
        for arg in args:
            more_files = spread[-2:-1] == ["--train"] and not arg.startswith("-") and not arg.endswith(".toml")
            spread += ["--train", arg] if more_files else [arg]
        return super().parse_args(ctx, spread)

    def invoke(self, ctx: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack some of a user's characters
            sys.stdout.reconfigure(errors="backslashreplace")
        # Imports, tracing and parsing make millions of lasting objects, which Python would search again and again.
        gc.set_threshold(COLLECT_AFTER)
        atexit.register(gc.freeze)
        quiet_logs()  # a path in a bucket starts TensorFlow at any time
        try:
            return super().invoke(ctx)
        except UserError as error:
            note(f"Error: {error}")
        except BrokenPipeError:
            raise
        except OSError as error:
            note(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        except Exception as error:
            if type(error).__name__ not in BUCKET_ERRORS:
                raise
            note(f"Error: {str(error).splitlines()[0]}")
        sys.exit(1)


def application(*commands: Command, summary: str | None = None) -> typer.Typer:
    """A command that takes a `context` also takes options it does not know: Beam's."""
    app = typer.Typer(
        help=summary,
        context_settings={"help_option_names": ["-h", "--help"]},
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        open_ended = typer.Context in command.__annotations__.values()
        extras = {"allow_extra_args": open_ended, "ignore_unknown_options": open_ended}
        app.command(cls=PlainCommand, context_settings=extras)(command)
    return app
