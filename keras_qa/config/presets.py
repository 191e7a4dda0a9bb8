"""Named starting points for training."""

from keras_qa.config.architectures import (
    Architecture,
    BiDAFConfig,
    CoattentionConfig,
    DCNConfig,
    EncoderConfig,
    InsembleConfig,
    QANetConfig,
)
from keras_qa.config.base import Frozen
from keras_qa.config.settings import Settings, TrainingConfig, WindowConfig


class Preset(Frozen):
    summary: str
    size: float  # millions of trainable weights, with frozen 300-d vectors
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

QANET_TRAINING = TrainingConfig(learning_rate=2e-3, warmup_steps=100)


def _words(summary: str, size: float, model: Architecture, training: TrainingConfig | None = None) -> Preset:
    return Preset(summary=summary, size=size, settings=Settings(model=model, training=training or TrainingConfig()))


PRESETS = {
    "bidaf": _words("BiDAF with a no-answer slot, on words", 1.44, BiDAFConfig()),
    "bidaf-char": _words("BiDAF with a character CNN", 1.6, BiDAFConfig(characters=True)),
    "bidaf-gru": _words("BiDAF with GRUs for its LSTMs", 1.1, BiDAFConfig(cell="gru")),
    "bidaf-gru-char": _words("BiDAF with GRUs and characters", 1.26, BiDAFConfig(cell="gru", characters=True)),
    "bidaf-self-attention": _words(
        "BiDAF with self-attention as first encoder", 1.02, BiDAFConfig(self_attention=True)
    ),
    "coattention": _words("Coattention under BiDAF's upper layers", 1.56, CoattentionConfig()),
    "dcn": _words("Dynamic Coattention Network", 2.43, DCNConfig(), TrainingConfig(learning_rate=2e-3)),
    "qanet": _words("QANet with 8 heads and 7 blocks", 1.47, QANetConfig(), QANET_TRAINING),
    "qanet-lite": _words(
        "QANet with 5 blocks and few convolutions",
        1.08,
        QANetConfig(heads=4, blocks=5, convolutions=1, embedding_convolutions=2),
        QANET_TRAINING,
    ),
    "qanet-xtra-att": _words(
        "QANet whose pointers see the attention", 1.47, QANetConfig(extra_attention=True), QANET_TRAINING
    ),
    "qanet-xl": _words(
        "QANet with Transformer-XL's memory",
        1.6,
        QANetConfig(segment=24),
        QANET_TRAINING.model_copy(update={"short_window": 48}),
    ),
    "insemble": _words("Three BiDAFs that share encoders", 2.51, InsembleConfig()),
    "minilm": Preset(
        summary="A pretrained six-layer transformer",
        size=10.85,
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
