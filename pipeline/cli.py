"""The `keras-qa` command."""

from typing import Annotated

import typer

from beam_jobs.prepare import prepare
from keras_qa.command import application
from keras_qa.evaluate import evaluate
from keras_qa.export import export
from keras_qa.predict import predict
from keras_qa.train import train
from keras_qa.tune import tune
from pipeline.ask import ask
from pipeline.check import check
from pipeline.models import models
from pipeline.run import run
from serving.serve import serve

app = application(
    *(run, check, prepare, train, tune, predict, evaluate, export, ask, serve, models),
    summary="Extractive question answering: from labelled questions to a TF Serving endpoint.",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"keras-qa {version('keras-qa')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    pass
