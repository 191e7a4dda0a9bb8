"""The `keras-qa` command."""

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
