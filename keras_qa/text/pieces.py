"""What the tokenizers of pretrained encoders share: one sequence for the question and the window."""

import tensorflow as tf

from keras_qa.text.tokens import Tensors, Tokenizer


class PieceTokenizer(Tokenizer):
    def __init__(self, opening: list[int], separator: list[int], closing: list[int]) -> None:
        """Takes the ids that go before the question, between it and the window, and after the window."""
        super().__init__()
        self.markers = tuple(opening), tuple(separator), tuple(closing)

    def model_inputs(self, question: Tensors, context: Tensors) -> Tensors:
        batch, length = tf.unstack(tf.shape(context["ids"]))
        opening, separator, closing = (tf.tile([list(ids)], [batch, 1]) for ids in self.markers)
        question_ids, context_ids = (tf.where(side["mask"], side["ids"], -1) for side in (question, context))
        spread = tf.concat([opening, question_ids, separator, context_ids, closing], axis=1)
        ids = tf.ragged.boolean_mask(spread, spread >= 0).to_tensor(-1)  # [batch, pieces]: padding moves to the end

        markers_before = len(self.markers[0]) + len(self.markers[1])
        context_begin = markers_before + tf.reduce_sum(tf.cast(question["mask"], tf.int32), axis=1, keepdims=True)
        return {
            "piece_ids": tf.maximum(ids, 0),
            "piece_mask": tf.cast(ids >= 0, tf.int32),
            "segment_ids": tf.cast(tf.range(tf.shape(ids)[1]) >= context_begin, tf.int32),
            "context_positions": tf.where(context["mask"], context_begin + tf.range(length), 0),  # [batch, length]
        }
