"""The tokenizer that each kind of vocabulary needs."""

from collections.abc import Callable

from keras_qa.text.bpe import BytePairTokenizer
from keras_qa.text.tokens import Tokenizer
from keras_qa.text.vocabulary import Vocabulary
from keras_qa.text.wordpiece import WordPieceTokenizer
from keras_qa.text.words import WordTokenizer

_TOKENIZERS: dict[str, Callable[[Vocabulary], Tokenizer]] = {
    "words": WordTokenizer,
    "wordpiece": WordPieceTokenizer,
    "bpe": BytePairTokenizer,
}


def build_tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    return _TOKENIZERS[vocabulary.kind](vocabulary)
