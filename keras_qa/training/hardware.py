"""The precision that suits a model on this machine."""

import os

from keras_qa.config.settings import Settings
from keras_qa.provenance import cpu_has_bfloat16
from keras_qa.runtime import start_tensorflow

FIRST_BFLOAT16_GPU = 8, 0  # Ampere's compute capability


def uses_bfloat16(settings: Settings) -> bool:
    """Unless the user has chosen: on hardware that has it, but not where cuDNN runs recurrent layers."""
    if settings.training.mixed_precision is not None:
        return settings.training.mixed_precision
    config = start_tensorflow().config
    if gpus := config.get_visible_devices("GPU"):
        oldest = min(config.experimental.get_device_details(gpu).get("compute_capability", (0, 0)) for gpu in gpus)
        return not settings.model.recurrent and oldest >= FIRST_BFLOAT16_GPU
    return cpu_has_bfloat16() and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"  # only oneDNN's kernels use it
