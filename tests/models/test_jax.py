import os
import subprocess
import sys

import numpy as np

from keras_qa.config.presets import PRESETS
from keras_qa.models.weights import get_weights
from tests.helpers import ROOT
from tests.models.contract import batch, logits, tiny_model

ON_JAX = {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}  # compiling is nearly all of the time


def test_jax_gives_the_same_logits_and_fits_without_tensorflow(tmp_path):
    for preset in PRESETS:
        model = tiny_model(preset)
        np.savez(tmp_path / preset, logits=logits(model, batch(model, [(3, 5), (2, 9)])), **get_weights(model))
    command = [sys.executable, "-m", "tests.models.on_jax", tmp_path]
    result = subprocess.run(command, cwd=ROOT, env=os.environ | ON_JAX, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
