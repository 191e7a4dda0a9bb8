"""`keras-qa run`"""

from typing import Annotated

import typer

from beam_jobs.prepare import TRAIN_HELP, Dev, Test, Vectors
from keras_qa.command import Blanks, Epochs, Minutes, Set
from keras_qa.shipped import DEFAULT_MODEL

WORD_MODEL = "bidaf-char"
MODEL_HELP = f"A preset, a model folder or hf://owner/name. [default: {DEFAULT_MODEL}, or {WORD_MODEL} with --vectors]"


def run(
    context: typer.Context,
    recipe: Annotated[
        str | None,
        typer.Argument(help="A TOML file, or a bundled recipe: sample, squad, squad-minilm, posters/PRESET."),
    ] = None,
    out: Annotated[str | None, typer.Option(help="Gets data/, model/ and export/. [default: runs/NAME]")] = None,
    model: Annotated[str | None, typer.Option(help=MODEL_HELP)] = None,
    train: Annotated[list[str] | None, typer.Option(help=TRAIN_HELP)] = None,
    dev: Dev = None,
    test: Test = None,
    vectors: Vectors = None,
    blank_answers: Blanks = None,
    epochs: Epochs = None,
    minutes: Minutes = None,
    assignments: Set = None,
    force: Annotated[bool, typer.Option("--force", help="Publish even if the current version scores higher.")] = False,
) -> None:
    """Prepare, train, evaluate, export and query over REST. With no arguments, on a bundled sample.

    Options replace the recipe's. Any others go to Beam. A stage whose inputs are unchanged is skipped.
    """
    from keras_qa.config.overrides import parse_changes
    from keras_qa.inference.sources import find_model
    from keras_qa.storage import Path
    from pipeline.recipes import default_out, resolve
    from pipeline.stages import run_stages

    beam_arguments = list(context.args)
    if recipe and recipe.startswith("-"):  # one of Beam's options, taken for the recipe
        beam_arguments.insert(0, recipe)
        recipe = None
    resolved = resolve(
        recipe, model=model, train=train, dev=dev, test=test, vectors=vectors, blank_answers=blank_answers
    )
    changes = resolved.changes + parse_changes(assignments or [], epochs, minutes)
    source = find_model(resolved.model or (WORD_MODEL if resolved.vectors else DEFAULT_MODEL))
    if model and source.vocabulary:  # the recipe's vectors were for the recipe's model
        resolved = resolved.model_copy(update={"vectors": vectors})
    run_stages(source, resolved, changes, Path(out or default_out(recipe, train)), beam_arguments, force)
