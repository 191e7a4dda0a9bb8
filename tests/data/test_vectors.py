import zipfile

import pytest

from keras_qa.data.vectors import read_vectors
from keras_qa.errors import UserError
from keras_qa.storage import Path


def read(tmp_path, content, wanted=(), frequent=99):
    (tmp_path / "v.txt").write_bytes(content.encode())
    return {word: v.tolist() for word, v in read_vectors(Path(tmp_path / "v.txt"), wanted, frequent).items()}


def test_a_key_may_hold_spaces_or_be_a_number(tmp_path):
    assert read(tmp_path, ". . . 0.5 2\n7 1 2\nat 5 3 4\n") == {". . .": [0.5, 2], "7": [1, 2], "at 5": [3, 4]}


@pytest.mark.parametrize("text", ["2 2\na 1 2 \n# 3 4 \n", "\ufeffa 1 2\r\n\r\n# 3 4\r\n", "a\t1\t2\n#\t3\t4\na\t5\t6"])
def test_word2vec_and_other_ways_of_saving(tmp_path, text):
    assert read(tmp_path, text) == {"a": [1, 2], "#": [3, 4]}


def test_only_frequent_and_wanted_words_are_kept(tmp_path):
    assert list(read(tmp_path, "a 1 1\nb 2 2\nc 3 3\n", wanted={"c"}, frequent=1)) == ["a", "c"]


def test_a_zip_is_read_in_place(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.txt", "a 1 2\n")
    assert read_vectors(Path(tmp_path / "glove.zip"), (), 1)["a"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (". . . 0.1 0.2\npier 0.3\n", "line 2: expected a word and 2 numbers"),
        ("a 0.1\npier 0.3 0.4\n", "line 2: expected a word and 1 numbers"),
        ("a 1 2\nb 1 x\n", "line 2: .* not all numbers"),
        ("a 1 2\nb 1 nan\n", "line 2: .* not finite"),
        ("a 0.1 0.2x 0.3\nb 0.1 0.2 0.3\n", "line 1: expected a word and its numbers"),
        ("3 2\na 1 2\n", "cut short"),
        ("a 1 2\rb 3 4\r", "carriage return"),
        ("not vectors\n", "line 1"),
    ],
)
def test_a_damaged_line_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)
