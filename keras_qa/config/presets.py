"""Named starting points for training."""

from keras_qa.config.architectures import BiDAFConfig, EncoderConfig
from keras_qa.config.base import Frozen
from keras_qa.config.settings import Settings, TrainingConfig, WindowConfig


class Preset(Frozen):
    summary: str
    settings: Settings
    checkpoint: str | None = None  # pretrained weights and vocabulary to start from


ENCODER = Settings(
    model=EncoderConfig(),
    windows=WindowConfig(size=384, overlap=128),
    training=TrainingConfig(
        epochs=2,
        batch_size=16,
        learning_rate=1.5e-4,
        beta2=0.99,
        clip_norm=1,
        warmup_steps=60,
        decay_share=1,
        ema_decay=0,
        short_window=48,
    ),
)

PRESETS = {
    "bidaf": Preset(summary="BiDAF with a no-answer slot, on words", settings=Settings(model=BiDAFConfig())),
    "bidaf-char": Preset(summary="BiDAF with a character CNN", settings=Settings(model=BiDAFConfig(characters=True))),
    "minilm": Preset(
        summary="A pretrained six-layer transformer",
        settings=ENCODER,
        checkpoint="hf://cross-encoder/ms-marco-MiniLM-L6-v2",
    ),
}


def fine_tuning(settings: Settings) -> Settings:
    """The settings for training a model that already answers questions: a gentle rate, on whole paragraphs."""
    if isinstance(settings.model, EncoderConfig):
        training, rate = ENCODER.training, encoder_rate(settings.model) / 3
    else:
        training, rate = TrainingConfig(), 5e-4
    changes = {"epochs": 3, "learning_rate": rate, "curriculum_share": 0.0, "decay_share": 1.0}
    return settings.model_copy(update={"training": training.model_copy(update=changes)})


def encoder_rate(model: EncoderConfig) -> float:
    """Larger encoders need smaller steps: 1.5e-4 for six layers of width 384, about 5e-5 for BERT-base."""
    base = EncoderConfig()
    scale = base.width / model.width * (base.layers / model.layers) ** 0.5
    return float(f"{ENCODER.training.learning_rate * min(scale, 1):.2g}")
