import os

import pytest
from hypothesis import settings

from keras_qa.runtime import start_tensorflow, usable_cores
from tests.helpers import SAMPLE, TINY, succeeds

os.environ["NO_GCE_CHECK"] = "true"  # or Google's client libraries look for a metadata server
os.environ["TF_NUM_INTRAOP_THREADS"] = str(usable_cores())  # sums round by it, so child processes need the same
start_tensorflow()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The sample, prepared."""
    folder = tmp_path_factory.mktemp("data")
    succeeds("prepare", "--model", "bidaf-char", "--train", SAMPLE, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def training(data):
    """The arguments that made `model`, but for --out. Dropout, EMA and the curriculum are all on."""
    return ["train", "--model", "bidaf-char", "--data", data, "--epochs", 4, *TINY, "--set", "learning_rate=0.02"]


@pytest.fixture(scope="session")
def model(training, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    succeeds(*training, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def reader(model):
    from keras_qa import Reader

    return Reader.load(model)


@pytest.fixture(scope="session")
def export(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    succeeds("export", "--model", model, "--out", folder)
    return folder
