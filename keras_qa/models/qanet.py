"""QANet (Yu et al., 2018) with a no-answer slot, and its variants with extra attention and with Transformer-XL."""

from typing import Any

from keras import ops

from keras_qa.config.architectures import QANetConfig
from keras_qa.layers import Tensor
from keras_qa.layers.attention_flow import AttentionFlow
from keras_qa.layers.basics import Linear, Pointer
from keras_qa.layers.blocks import Stack
from keras_qa.layers.embedding import WordEmbedding
from keras_qa.models.base import SpanModel


class QANet(SpanModel):
    def __init__(self, config: QANetConfig, vocabulary_size: int, **kwargs: Any) -> None:
        super().__init__(config, vocabulary_size, **kwargs)
        self.extra_attention = config.extra_attention
        self.embedding = WordEmbedding(config, vocabulary_size)
        self.encoder = Stack(config, 1, config.embedding_convolutions, config.embedding_kernel)
        self.attention = AttentionFlow(normalized=True)
        self.projection = Linear(config.width)
        self.modelling = Stack(config, config.blocks, config.convolutions, config.kernel)
        self.start_pointer = Pointer(gain=0.05)
        self.end_pointer = Pointer(gain=0.05)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> dict[str, Tensor]:
        (context, slots), (question, asked) = self.embedding(inputs, training=training)
        c = self.encoder(context, slots, training=training)  # [batch, slots, width]
        q = self.encoder(question, asked, training=training)  # [batch, question, width]
        g = self.attention(c, q, slots, asked)  # [batch, slots, 4 * width]
        m0 = self.modelling(self.projection(g), slots, training=training)  # [batch, slots, width]
        m1 = self.modelling(m0, slots, training=training)
        m2 = self.modelling(m1, slots, training=training)
        if not self.extra_attention:
            return {"start": self.start_pointer([m0, m1], slots), "end": self.end_pointer([m0, m2], slots)}

        start = self.start_pointer([g, m0, m1], slots)
        s = ops.matmul(ops.cast(ops.softmax(start), m1.dtype)[:, None], m1)  # [batch, 1, width]: the likely start
        # s alone would add the same to every slot's score, which changes nothing.
        return {"start": start, "end": self.end_pointer([g, m0, m2, m2 * s], slots)}
