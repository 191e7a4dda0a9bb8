"""BERT's WordPiece."""

import tensorflow as tf
import tensorflow_text

from keras_qa.text.pieces import PieceTokenizer
from keras_qa.text.tokens import Tensors
from keras_qa.text.vocabulary import Vocabulary


class WordPieceTokenizer(PieceTokenizer):
    def __init__(self, vocabulary: Vocabulary) -> None:
        classify, separate = vocabulary.tokens.index("[CLS]"), vocabulary.tokens.index("[SEP]")
        super().__init__([classify], [separate], [separate])
        self.normalizer = tensorflow_text.FastBertNormalizer(lower_case_nfd_strip_accents=vocabulary.lowercase)
        self.pieces = tensorflow_text.FastWordpieceTokenizer(vocabulary.tokens, token_out_type=tf.int32)

    def split(self, texts: tf.Tensor) -> tuple[Tensors, tf.RaggedTensor, tf.RaggedTensor]:
        normalized, origins = self.normalizer.normalize_with_offsets(texts)  # origins: [N, (normalized bytes + 1)]
        ids, starts, ends = self.pieces.tokenize_with_offsets(normalized)
        row_origin = tf.gather(origins.row_starts(), ids.value_rowids())
        starts, ends = (ids.with_values(tf.gather(origins.values, row_origin + side.values)) for side in (starts, ends))
        return {"ids": ids.values}, starts, ends
