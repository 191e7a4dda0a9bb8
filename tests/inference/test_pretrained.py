import json

import numpy as np
import pytest

from keras_qa import Reader, UserError
from keras_qa.inference.quantization import dequantize, quantize
from keras_qa.inference.sources import find_model
from keras_qa.shrink import shrink
from tests.checkpoints import forward, write_checkpoint
from tests.helpers import SAMPLE, refusal, succeeds
from tests.vocabularies import BPE, WORDPIECE


@pytest.mark.parametrize(
    ("kind", "vocabulary", "question", "context"),
    [
        ("bert", WORDPIECE, "[CLS] who ? [SEP]", "the rain fell [SEP]"),
        ("distilbert", WORDPIECE, "[CLS] who ? [SEP]", "the rain fell [SEP]"),
        ("roberta", BPE, "<s> w h o ? </s> </s>", "aa Ġthe Ġbee </s>"),
    ],
)
def test_an_imported_checkpoint_computes_what_its_library_does(tmp_path, kind, vocabulary, question, context):
    weights = write_checkpoint(tmp_path / kind, kind)
    question, context = question.split(), context.split()
    ids = [vocabulary.tokens.index(token) for token in question + context]
    start, end = forward(weights, kind, ids, [0] * len(question) + [1] * len(context))[len(question) : -1].T
    expected = np.sort([start[i] + end[j] for i in range(3) for j in range(i, 3)])[::-1]

    loaded = Reader.load(tmp_path / kind)
    scores = loaded.read([("who?", "aa the bee" if kind == "roberta" else "The rain fell")]).score.numpy()[0, :6]
    np.testing.assert_allclose(scores - scores[0], expected - expected[0], atol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_checkpoint_without_a_head_runs_every_stage(tmp_path, kind):
    write_checkpoint(tmp_path / kind, kind, head=False)
    assert "has not learned" in refusal("export", "--model", tmp_path / kind, "--out", tmp_path / "export")
    result = succeeds("run", "--model", tmp_path / kind, "--train", SAMPLE, "--epochs", 1, "--out", tmp_path / "run")
    assert "Answer:" in result.stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [({"model_type": "t5"}, "are bert, distilbert, roberta"), ({"hidden_act": "relu"}, "Only 'gelu'")],
)
def test_an_unsupported_checkpoint_is_explained(tmp_path, change, message):
    write_checkpoint(tmp_path / "c", "bert")
    config = tmp_path / "c/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(UserError, match=message):
        find_model(str(tmp_path / "c"))


def test_eight_bits_keep_each_unit_within_half_a_step():
    kernel = np.random.default_rng(0).normal(size=(128, 64)).astype(np.float32) * np.arange(64, dtype=np.float32)
    weights = {"a.kernel": kernel, "b.embeddings": kernel.T, "c.bias": kernel[0]}
    stored = quantize(weights)
    restored, half_step = dequantize(stored), np.abs(kernel).max(axis=0) / 253
    assert stored["a.kernel"].dtype == np.int8 and restored.keys() == weights.keys()
    assert (np.abs(restored["a.kernel"] - kernel) <= half_step).all()
    assert (np.abs(restored["b.embeddings"].T - kernel) <= half_step).all()
    np.testing.assert_array_equal(restored["c.bias"], kernel[0])


def test_a_shrunk_folder_is_scored_again_and_a_repeat_does_nothing(model, tmp_path, capsys):
    for _ in range(2):
        shrink(str(model), dev=str(SAMPLE), out=str(tmp_path), window=30)
    assert "already this copy" in capsys.readouterr().err
    assert find_model(str(tmp_path)).info.scores["validation"]["total"] == 200
    assert find_model(str(tmp_path)).info.settings.windows.overlap == 10
