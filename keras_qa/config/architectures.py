"""The settings of each model family. `family` names the file in `keras_qa.models` that builds it."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from keras_qa.config.base import Frozen, Rate

Cell = Literal["lstm", "gru"]


class WordModelConfig(Frozen):
    """The embedding settings of every model that reads words."""

    recurrent: ClassVar[bool] = True  # decides the threads and the precision that suit it
    width: PositiveInt = 100
    dropout: Rate = 0.1
    characters: bool = False
    char_width: PositiveInt = 200
    match_features: bool = True
    vector_width: PositiveInt = 100  # of learned vectors; pretrained ones bring their own
    frozen_vectors: bool | None = None  # by default, pretrained vectors are frozen and others are learned


class BiDAFConfig(WordModelConfig):
    family: Literal["bidaf"] = "bidaf"
    cell: Cell = "lstm"
    self_attention: bool = False  # in place of the first recurrent encoder
    heads: PositiveInt = 4  # of that self-attention


class CoattentionConfig(WordModelConfig):
    family: Literal["coattention"] = "coattention"


class DCNConfig(WordModelConfig):
    family: Literal["dcn"] = "dcn"
    rounds: PositiveInt = 4
    pool: PositiveInt = 16  # the pieces of each maxout


class InsembleConfig(WordModelConfig):
    family: Literal["insemble"] = "insemble"
    characters: bool = True


class QANetConfig(WordModelConfig):
    recurrent: ClassVar[bool] = False
    family: Literal["qanet"] = "qanet"
    width: PositiveInt = 128
    characters: bool = True
    heads: PositiveInt = 8
    head_width: PositiveInt | None = None  # by default, width / heads rounded up
    embedding_convolutions: NonNegativeInt = 4
    embedding_kernel: PositiveInt = 7
    blocks: PositiveInt = 7
    convolutions: NonNegativeInt = 2  # in each of those blocks
    kernel: PositiveInt = 5
    layer_drop: Rate = 0.1  # the chance that a stack's last sublayer is dropped; earlier ones less
    extra_attention: bool = False  # the pointers also see the attention layer, and the end sees the start
    segment: PositiveInt | None = None  # Transformer-XL: attend within segments this long, and to the one before


class EncoderConfig(Frozen):
    """A BERT-family transformer. A checkpoint sets everything here but `dropout` and `frozen_vectors`."""

    recurrent: ClassVar[bool] = False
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


Architecture = Annotated[
    BiDAFConfig | CoattentionConfig | DCNConfig | InsembleConfig | QANetConfig | EncoderConfig,
    Field(discriminator="family"),
]
