"""`keras-qa prepare`"""

from typing import Annotated

import typer

from keras_qa.command import FORMATS, Blanks, Model, Set, application

TRAIN_HELP = f"Training questions: {FORMATS}. Repeatable, and takes globs."
Dev = Annotated[str | None, typer.Option(help="Validation questions. Without them, some are split off.")]
Test = Annotated[str | None, typer.Option(help="Test questions, scored once after training.")]
Vectors = Annotated[str | None, typer.Option(help="GloVe or word2vec text (.gz, .zip or hf:// too); else learned.")]


def prepare(
    context: typer.Context,
    model: Model,
    train: Annotated[list[str], typer.Option(help=TRAIN_HELP)],
    out: Annotated[str, typer.Option(help="The data folder to write.")],
    dev: Dev = None,
    test: Test = None,
    vectors: Vectors = None,
    blank_answers: Blanks = None,
    assignments: Set = None,
) -> None:
    """Tokenize questions into TFRecords with Apache Beam. Any other options go to Beam."""
    from beam_jobs.job import check_job, run_job
    from beam_jobs.plan import plan_job
    from beam_jobs.report import describe
    from keras_qa.config.overrides import parse_changes
    from keras_qa.config.recipe import Recipe
    from keras_qa.inference.sources import find_model, training_settings
    from keras_qa.storage import Path

    source = find_model(model)
    settings = training_settings(source, parse_changes(assignments or []))
    files = Recipe(train=train, dev=dev, test=test, vectors=vectors, blank_answers=blank_answers)
    plan = plan_job(source, settings, files, context.args)
    if plan.dry_run:
        print(f"The job's graph has {check_job(plan, Path(out))} steps. Nothing was read or written.")
    else:
        print(describe(run_job(plan, Path(out)).manifest))


if __name__ == "__main__":
    application(prepare)()
