"""RoBERTa's byte-level byte-pair encoding."""

import tensorflow as tf
import tensorflow_text

from keras_qa.text.pieces import PieceTokenizer
from keras_qa.text.tokens import Tensors
from keras_qa.text.vocabulary import Vocabulary
from keras_qa.text.windows import slide

MAX_WORD_BYTES = 100  # merging is quadratic in a word's length, so a longer word is merged in parts
NO_MERGE = 2**30

_SPACE = r"\s\p{Z}\x0b\x85"
_WORD = rf"'s|'t|'re|'ve|'m|'ll|'d| ?\p{{L}}+| ?\p{{N}}+| ?[^{_SPACE}\p{{L}}\p{{N}}]+|[{_SPACE}]"

# The vocabulary spells each byte as one visible character.
_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]
_SPELLING = {byte: chr(byte) for byte in _VISIBLE} | {byte: chr(256 + n) for n, byte in enumerate(_HIDDEN)}
_BYTES = {char: byte for byte, char in _SPELLING.items()}


class BytePairTokenizer(PieceTokenizer):
    def __init__(self, vocabulary: Vocabulary) -> None:
        ids = {token: index for index, token in enumerate(vocabulary.tokens)}
        super().__init__([ids["<s>"]], [ids["</s>"]] * 2, [ids["</s>"]])
        self.size = len(vocabulary.tokens)
        self.byte_ids = tf.constant([ids[_SPELLING[byte]] for byte in range(256)])
        self.merged_ids = tf.constant([ids[left + right] for left, right in vocabulary.merges])
        self.piece_bytes = tf.constant([len(token) for token in vocabulary.tokens])
        self.leading_space = tf.constant([_leading_space(token) for token in vocabulary.tokens])
        pairs = tf.constant([ids[left] * self.size + ids[right] for left, right in vocabulary.merges], tf.int64)
        ranks = tf.lookup.KeyValueTensorInitializer(pairs, tf.range(len(vocabulary.merges), dtype=tf.int64))
        self.ranks = tf.lookup.StaticHashTable(ranks, default_value=NO_MERGE)

    def split(self, texts: tf.Tensor) -> tuple[Tensors, tf.RaggedTensor, tf.RaggedTensor]:
        words, word_rows = _words(texts)
        distinct, occurrences = tf.unique(words)
        pieces = tf.gather(self._merge(distinct), occurrences)  # [words, (pieces)]
        ids, rows = pieces.values, tf.gather(word_rows, pieces.value_rowids())

        # Pieces tile their text, so their lengths give their offsets.
        lengths = tf.gather(self.piece_bytes, ids)
        ends = tf.cumsum(lengths) - tf.gather(tf.cumsum(tf.strings.length(texts), exclusive=True), rows)
        starts = ends - lengths + tf.gather(self.leading_space, ids)
        by_text = tf.RaggedTensor.from_value_rowids(starts, rows, tf.size(texts), validate=False)
        return {"ids": ids}, by_text, by_text.with_values(ends)

    def _merge(self, words: tf.Tensor) -> tf.RaggedTensor:
        """The piece ids [words, (pieces)]. Each round joins the best pair of every word at once."""
        count = tf.size(words)
        data = tf.io.decode_raw(tf.strings.reduce_join(words), tf.uint8)
        symbols = tf.gather(self.byte_ids, tf.cast(data, tf.int32))
        owners = tf.repeat(tf.range(count), tf.strings.length(words))

        def join_best(_: tf.Tensor, symbols: tf.Tensor, owners: tf.Tensor) -> tuple[tf.Tensor, ...]:
            pairs = tf.cast(symbols, tf.int64) * self.size + tf.cast(tf.roll(symbols, -1, 0), tf.int64)
            within_word = owners == tf.pad(owners, [[0, 1]], constant_values=-1)[1:]
            ranks = tf.where(within_word, self.ranks.lookup(pairs), NO_MERGE)
            order = ranks * 2**32 + tf.range(tf.size(ranks, tf.int64))  # the leftmost of equal pairs goes first
            chosen = (ranks < NO_MERGE) & (
                order == tf.gather(tf.math.unsorted_segment_min(order, owners, count), owners)
            )
            symbols = tf.where(chosen, tf.gather(self.merged_ids, tf.where(chosen, ranks, 0)), symbols)
            kept = ~tf.roll(chosen, 1, 0)
            return tf.reduce_any(chosen), symbols[kept], owners[kept]

        flat = tf.TensorShape([None])
        _, symbols, owners = tf.while_loop(
            lambda joined, *_: joined, join_best, (True, symbols, owners), (tf.TensorShape([]), flat, flat)
        )
        return tf.RaggedTensor.from_value_rowids(symbols, owners, count, validate=False)


def _words(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The parts within which pairs merge, and the text that each is from."""
    parts = tensorflow_text.regex_split(texts, _WORD, "(?s).+")
    rows = tf.cast(parts.value_rowids(), tf.int32)

    # The original pattern looks ahead, which RE2 cannot: a run of white space is one word,
    # but for a last character that touches the next word.
    blank = tf.strings.regex_full_match(parts.values, f"[{_SPACE}]")
    solid = ~tf.strings.regex_full_match(parts.values, f"(?s)[{_SPACE}].*")
    same_text = rows == tf.pad(rows, [[1, 0]], constant_values=-1)[:-1]
    opens = ~(blank & tf.roll(blank, 1, 0) & same_text & ~tf.roll(solid & same_text, -1, 0))

    lengths = tf.strings.length(parts.values)
    begins = tf.cumsum(lengths, exclusive=True)[opens]
    words = slide(begins, tf.concat([begins, [tf.reduce_sum(lengths)]], 0)[1:], MAX_WORD_BYTES, overlap=0)
    text = tf.strings.reduce_join(texts)
    return tf.strings.substr(text, words.begin, words.end - words.begin), tf.gather(rows[opens], words.row)


def _leading_space(token: str) -> int:
    """How many bytes of white space a piece begins with. They are left out of its span."""
    data = bytes(_BYTES.get(char, 0) for char in token)
    return len(data) - len(data.decode(errors="surrogateescape").lstrip().encode(errors="surrogateescape"))
