"""Words, with their characters and the hashes behind the match features."""

import tensorflow as tf
import tensorflow_text

from keras_qa.text.tokens import Tensors, Tokenizer
from keras_qa.text.vocabulary import UNKNOWN_WORD, Vocabulary

WORD_BYTES = 16
STEM_CHARS = 5

_SPACE = r"\s\p{Z}\p{Cc}\p{Cf}"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"  # scripts without spaces: a token for each character
_WORD = "|".join(
    [
        r"\p{N}+(?:[.,]\p{N}+)+",
        r"['’]s\b",
        rf"[^{_SPACE}{_UNSPACED}\p{{P}}\p{{S}}]+",
        rf"[^{_SPACE}]\p{{M}}*",
    ]
)


def split_words(texts: tf.Tensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor, tf.RaggedTensor]:
    """The words [N, (words)] of texts without NULs, and their byte offsets."""
    return tensorflow_text.regex_split_with_offsets(texts, rf"{_WORD}|[{_SPACE}]+", rf"(?s)[^{_SPACE}].*")


def lower(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(words, encoding="utf-8")


class WordTokenizer(Tokenizer):
    COLUMNS = Tokenizer.COLUMNS | {
        "chars": (tf.uint8, (WORD_BYTES,)),  # the word's first UTF-8 bytes, then zeros
        "hashes": (tf.int32, (3,)),  # as written, lower-cased, and its first letters
        "shape": (tf.uint8, (2,)),  # capitalised; starts with a digit
    }

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        ids = tf.lookup.KeyValueTensorInitializer(tf.constant(vocabulary.tokens), tf.range(len(vocabulary.tokens)))
        self.table = tf.lookup.StaticHashTable(ids, default_value=UNKNOWN_WORD)

    def split(self, texts: tf.Tensor) -> tuple[Tensors, tf.RaggedTensor, tf.RaggedTensor]:
        tokens, starts, ends = split_words(texts)
        words, occurrences = tf.unique(tokens.values)
        lowered = lower(words)
        stems = tf.strings.substr(lowered, 0, STEM_CHARS, unit="UTF8_CHAR")
        as_written = self.table.lookup(words)
        shape = [tf.strings.regex_full_match(words, pattern) for pattern in (r"\p{Lu}.*", r"\p{N}.*")]
        columns = {
            "ids": tf.where(as_written == UNKNOWN_WORD, self.table.lookup(lowered), as_written),
            "chars": tf.io.decode_raw(words, tf.uint8, fixed_length=WORD_BYTES),
            "hashes": tf.strings.to_hash_bucket_fast(tf.stack([words, lowered, stems], axis=1), 2**31 - 1),
            "shape": tf.stack(shape, axis=1),
        }
        typed = {name: tf.cast(column, self.COLUMNS[name][0]) for name, column in columns.items()}
        return {name: tf.gather(column, occurrences) for name, column in typed.items()}, starts, ends

    def model_inputs(self, question: Tensors, context: Tensors) -> Tensors:
        real = context["mask"][:, :, None, None] & question["mask"][:, None, :, None]
        same = real & (context["hashes"][:, :, None] == question["hashes"][:, None])  # [batch, context, question, 3]
        inputs: Tensors = {}
        for side, columns, other_axis in (("context", context, 2), ("question", question, 1)):
            flags = tf.reduce_any(same, axis=other_axis), columns["shape"]
            inputs |= {
                f"{side}_words": columns["ids"],
                f"{side}_chars": tf.cast(columns["chars"], tf.int32),
                f"{side}_features": tf.concat([tf.cast(flag, tf.float32) for flag in flags], axis=-1),
            }
        return inputs
