"""From word ids, characters and match features to one vector a word."""

from typing import Any, NamedTuple

import keras
from keras import ops

from keras_qa.config.architectures import WordModelConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, masked, scaled_glorot, with_first, with_slot_zero
from keras_qa.layers.kernels.maxima import largest
from keras_qa.layers.kernels.rows import per_distinct_row

BYTE_VALUES = 256


class Sequence(NamedTuple):
    values: Tensor  # [batch, length, width]
    mask: Tensor  # [batch, length]


class CharacterCNN(keras.layers.Layer):
    """One convolution over a word's embedded characters, max-pooled: [words, chars] -> [words, filters]."""

    def __init__(self, char_width: int, filters: int, kernel_size: int = 5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel_size = kernel_size
        normal = keras.initializers.RandomNormal(stddev=0.3)
        self.embeddings = self.add_weight((BYTE_VALUES - 1, char_width), normal, name="embeddings")
        self.kernel = self.add_weight((kernel_size, char_width, filters), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((filters,), "zeros", name="bias")

    def call(self, chars: Tensor) -> Tensor:
        # With so few characters, the convolution is cheaper as one table look-up for each tap.
        tables = ops.einsum("ce,kef->kcf", ops.pad(self.embeddings, [[1, 0], [0, 0]]), self.kernel)  # 0 is padding
        reach, length = self.kernel_size // 2, chars.shape[1]
        padded = ops.pad(chars, [[0, 0], [reach, reach]])
        taps = [ops.take(tables[k], padded[:, k : k + length], axis=0) for k in range(self.kernel_size)]
        return ops.relu(largest(masked(sum(taps[1:], taps[0]), (chars > 0)[:, :, None])) + self.bias)


class Highway(keras.layers.Layer):
    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gate = Linear(width, activation="sigmoid")
        self.transform = Linear(width, activation="relu")

    def call(self, x: Tensor) -> Tensor:
        return x + self.gate(x) * (self.transform(x) - x)


class WordEmbedding(keras.layers.Layer):
    """Embeds a context and a question. The context gains slot 0, a learned vector that stands for "no answer"."""

    def __init__(self, config: WordModelConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = config.width
        self.vectors = keras.layers.Embedding(
            vocabulary_size,
            config.vector_width,
            embeddings_initializer="zeros" if config.frozen_vectors else keras.initializers.RandomNormal(stddev=0.1),
            trainable=not config.frozen_vectors,
        )
        self.characters = CharacterCNN(config.char_width, config.width) if config.characters else None
        self.dropout = keras.layers.Dropout(config.dropout)
        self.projection = Linear(config.width, use_bias=False)
        self.highways = [Highway(config.width) for _ in range(2)]
        loud = scaled_glorot(3)  # early on, the flags say more than the vectors do
        self.features = Linear(config.width, use_bias=False, kernel_initializer=loud) if config.match_features else None
        self.no_answer = self.add_weight((config.width,), "random_normal", name="no_answer")

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> tuple[Sequence, Sequence]:
        def both(name: str) -> Tensor:
            return ops.concatenate([inputs[f"context_{name}"], inputs[f"question_{name}"]], axis=1)

        spelling = both("words")[:, :, None]
        if self.characters is not None:
            spelling = ops.concatenate([spelling, both("chars")], axis=-1)  # [batch, context + question, 1 + chars]
        x = per_distinct_row(lambda rows: self._embed(rows, training), ops.reshape(spelling, (-1, spelling.shape[-1])))
        x = ops.reshape(x, (*ops.shape(spelling)[:2], self.width))
        if self.features is not None:
            x += self.features(both("features"))

        length = ops.shape(inputs["context_words"])[1]
        return (
            Sequence(with_first(self.no_answer, x[:, :length]), with_slot_zero(inputs["context_words"] > 0)),
            Sequence(x[:, length:], inputs["question_words"] > 0),
        )

    def _embed(self, spelling: Tensor, training: bool) -> Tensor:
        """[words, 1 + chars] -> [words, width]"""
        x = self.vectors(spelling[:, 0])
        if self.characters is not None:
            x = ops.concatenate([x, self.characters(spelling[:, 1:])], axis=-1)
        x = self.projection(self.dropout(x, training=training))
        for highway in self.highways:
            x = highway(x)
        return x
