import collections

import pytest

from keras_qa.config.overrides import override
from keras_qa.config.presets import PRESETS
from keras_qa.data.batches import BatchStream
from keras_qa.data.manifest import PreparedData
from keras_qa.storage import Path
from keras_qa.text.tokenizers import build_tokenizer
from tests.helpers import question, succeeds, write_squad


@pytest.fixture(scope="module")
def stream(data):
    prepared = PreparedData.open(Path(data))
    settings = override(PRESETS["bidaf"].settings, [("batch_size", 4), ("short_window", 15)])
    return BatchStream(prepared, build_tokenizer(prepared.vocabulary), settings)


def rows(dataset):
    """Each window's pool, question and gold slot."""
    return [
        (int(place.pool), chars[chars.any(axis=1)].tobytes(), int(start))
        for place, batch in dataset.as_numpy_iterator()
        for chars, start in zip(batch.inputs["question_chars"], batch.start, strict=True)
    ]


@pytest.mark.parametrize("short", [False, True])
def test_an_epoch_has_every_question_once(stream, short):
    seen, split = rows(stream.epoch(0, short)), stream.data.manifest.splits["train"]
    assert len(seen) == len({question for _, question, _ in seen}) == split.questions
    assert sum(start == 0 for *_, start in seen) == split.unanswerable


def test_epochs_differ_and_each_can_be_entered_at_any_pool(stream):
    whole = rows(stream.epoch(1, True))
    assert whole != rows(stream.epoch(2, True))
    assert rows(stream.epoch(1, True, first_pool=3)) == [row for row in whole if row[0] >= 3]


def test_answerless_windows_hold_the_other_sentences_and_are_labelled_so(tmp_path):
    contexts = {f"Ida rows {n}. Rain fell on the pier.": [question("Who?", "Ida", 0)] for n in range(60)}
    succeeds(
        "prepare", "--model", "bidaf", "--train", write_squad(tmp_path / "t.json", contexts), "--out", tmp_path / "d"
    )
    data = PreparedData.open(Path(tmp_path / "d"))
    stream = BatchStream(data, build_tokenizer(data.vocabulary), PRESETS["bidaf"].settings, add_answerless=True)
    seen = collections.Counter(
        (data.vocabulary.tokens[words[0]], int(start))
        for _, batch in stream.epoch(0, short=False).as_numpy_iterator()
        for words, start in zip(batch.inputs["context_words"], batch.start, strict=True)
    )
    assert seen.keys() == {("ida", 1), ("rain", 0)} and 0.25 < seen["rain", 0] / seen["ida", 1] < 0.75
