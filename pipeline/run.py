"""`keras-qa run`"""

from typing import Annotated

import typer

from beam_jobs.prepare import TRAIN_HELP, Dev, Test, Vectors
from keras_qa.command import Epochs, Minutes, Set


def run(
    context: typer.Context,
    recipe: Annotated[str | None, typer.Argument(help="A TOML file, or a bundled recipe: sample, squad.")] = None,
    out: Annotated[str | None, typer.Option(help="Gets data/, model/ and export/. [default: runs/NAME]")] = None,
    model: Annotated[str | None, typer.Option(help="A preset, a model folder or hf://owner/name.")] = None,
    train: Annotated[list[str] | None, typer.Option(help=TRAIN_HELP)] = None,
    dev: Dev = None,
    test: Test = None,
    vectors: Vectors = None,
    epochs: Epochs = None,
    minutes: Minutes = None,
    assignments: Set = None,
) -> None:
    """Prepare, train, evaluate, export and query over REST. With no arguments, on a bundled sample.

    Options replace the recipe's. Any others go to Beam. A stage whose inputs are unchanged is skipped.
    """
    from keras_qa.config.overrides import parse_changes
    from keras_qa.storage import Path
    from pipeline.recipes import default_out, resolve
    from pipeline.stages import run_stages

    beam_arguments = list(context.args)
    if recipe and recipe.startswith("-"):  # one of Beam's options, taken for the recipe
        recipe, beam_arguments = None, [recipe, *beam_arguments]
    resolved = resolve(recipe, model=model, train=train, dev=dev, test=test, vectors=vectors)
    changes = resolved.changes + parse_changes(assignments or [], epochs, minutes)
    run_stages(resolved, changes, Path(out or default_out(recipe, train)), beam_arguments)
