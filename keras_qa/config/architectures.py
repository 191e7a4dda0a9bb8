"""The settings of each model family. `family` names the file in `keras_qa.models` that builds it."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from keras_qa.config.base import Frozen, Rate


class WordModelConfig(Frozen):
    """The embedding settings of every model that reads words."""

    width: PositiveInt = 100
    dropout: Rate = 0.1
    characters: bool = False
    char_width: PositiveInt = 200
    match_features: bool = True
    vector_width: PositiveInt = 100  # of learned vectors; pretrained ones bring their own
    frozen_vectors: bool | None = None  # by default, pretrained vectors are frozen and others are learned


class BiDAFConfig(WordModelConfig):
    family: Literal["bidaf"] = "bidaf"


class EncoderConfig(Frozen):
    """A BERT-family transformer. A checkpoint sets everything here but `dropout` and `frozen_vectors`."""

    family: Literal["encoder"] = "encoder"
    width: PositiveInt = 384
    layers: PositiveInt = 6
    heads: PositiveInt = 12
    feed_forward_width: PositiveInt = 1536
    positions: PositiveInt = 512
    norm_epsilon: PositiveFloat = 1e-12
    dropout: Rate = 0.0
    frozen_vectors: bool = True

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


Architecture = Annotated[BiDAFConfig | EncoderConfig, Field(discriminator="family")]
