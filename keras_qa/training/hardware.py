"""The kernels and the precision that suit a model on this machine."""

import os
import pathlib

from keras_qa.config.architectures import EncoderConfig, QANetConfig, WordModelConfig
from keras_qa.config.settings import Settings
from keras_qa.runtime import avoid_onednn, start_tensorflow

CPU_INFO = pathlib.Path("/proc/cpuinfo")
FIRST_BFLOAT16_GPU = 8, 0  # Ampere's compute capability


def choose_kernels(settings: Settings) -> None:
    """A word model's shapes follow each batch's distinct words. Only oneDNN is quick in bfloat16."""
    if isinstance(settings.model, WordModelConfig) and not settings.training.mixed_precision:
        avoid_onednn()


def uses_bfloat16(settings: Settings) -> bool:
    """Unless the user has chosen: for models that are mostly matrix products, on hardware that has it."""
    if settings.training.mixed_precision is not None:
        return settings.training.mixed_precision
    config = start_tensorflow().config
    if gpus := config.get_visible_devices("GPU"):
        oldest = min(config.experimental.get_device_details(gpu).get("compute_capability", (0, 0)) for gpu in gpus)
        return isinstance(settings.model, EncoderConfig | QANetConfig) and oldest >= FIRST_BFLOAT16_GPU
    onednn = os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
    has_instructions = CPU_INFO.exists() and "avx512_bf16" in CPU_INFO.read_text()
    return isinstance(settings.model, EncoderConfig) and onednn and has_instructions
