"""A pretrained transformer with a span head. BERT, DistilBERT and RoBERTa all load into it."""

from typing import Any

import keras
from keras import ops

from keras_qa.config.architectures import EncoderConfig
from keras_qa.layers import Tensor
from keras_qa.layers.basics import Linear, Norm, masked, with_slot_zero
from keras_qa.layers.transformer import TransformerBlock
from keras_qa.models.base import SpanModel


class Encoder(SpanModel):
    INPUTS = dict.fromkeys(("piece_ids", "piece_mask", "segment_ids", "context_positions"), ("int32", ()))

    def __init__(self, config: EncoderConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.pieces = keras.layers.Embedding(vocabulary_size, config.width, trainable=not config.frozen_vectors)
        self.positions = keras.layers.Embedding(config.positions, config.width)
        self.segments = keras.layers.Embedding(2, config.width)
        self.embedding_norm = Norm(epsilon=config.norm_epsilon)
        self.dropout = keras.layers.Dropout(config.dropout)
        self.blocks = [TransformerBlock(config) for _ in range(config.layers)]
        self.span_head = Linear(2, use_bias=False, kernel_initializer=keras.initializers.RandomNormal(stddev=0.02))

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        ids = inputs["piece_ids"]  # [batch, pieces]: markers, the question and the window
        places = ops.minimum(ops.arange(ops.shape(ids)[1]), self.positions.input_dim - 1)  # padding may run past them
        x = self.pieces(ids) + self.segments(inputs["segment_ids"]) + self.positions(places)
        x = self.dropout(self.embedding_norm(x), training=training)  # [batch, pieces, width]
        for block in self.blocks:
            x = block(x, inputs["piece_mask"] > 0, training=training)
        logits = ops.unstack(ops.cast(self.span_head(x), "float32"), axis=-1)

        positions = ops.pad(inputs["context_positions"], [[0, 0], [1, 0]])  # the opening marker is slot 0
        slots = with_slot_zero(inputs["context_positions"] > 0)
        start, end = (masked(ops.take_along_axis(side, positions, axis=1), slots) for side in logits)
        return {"start": start, "end": end}
