"""Small vocabularies of each kind."""

import string

from tokenizers.pre_tokenizers import ByteLevel

from keras_qa.text.vocabulary import RESERVED_WORDS, Vocabulary

_WORDS = "the who keeps bees in lives rain fell fair moved to . ?".split()  # noqa: SIM905
_LETTERS = string.ascii_lowercase + string.digits
_MERGES = [("a", "a"), ("Ġ", "t"), ("h", "e"), ("Ġt", "he"), ("e", "e"), ("Ġ", "b"), ("Ġb", "ee"), ("aa", "aa")]
_MERGES += [("Ċ", "Ċ"), ("Ġ", "Ġ"), ("Ã", "¶"), ("ð", "Ł"), ("'", "s")]

WORDS = Vocabulary(kind="words", tokens=[*RESERVED_WORDS, *_WORDS, "Bergen", "bergen"])
WORDPIECE = Vocabulary(
    kind="wordpiece",
    tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]", *_WORDS, *_LETTERS, *(f"##{letter}" for letter in _LETTERS)],
    lowercase=True,
)
BPE = Vocabulary(
    kind="bpe",
    tokens=["<s>", "<pad>", "</s>", *sorted(ByteLevel.alphabet()), *(left + right for left, right in _MERGES)],
    merges=_MERGES,
)
ALL = {"words": WORDS, "wordpiece": WORDPIECE, "bpe": BPE}
