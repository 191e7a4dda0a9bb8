"""Real checkpoints, downloaded from the Hugging Face Hub."""

from pathlib import Path

import pytest
import tensorflow as tf
import tokenizers
from huggingface_hub import hf_hub_download

from keras_qa import Reader
from keras_qa.data.sources import read_paragraphs
from keras_qa.inference.sources import find_model
from keras_qa.shrink import shrink
from keras_qa.text.tokenizers import build_tokenizer
from serving.client import Client
from serving.server import Server
from tests.helpers import SAMPLE, shared, succeeds

pytestmark = pytest.mark.full

MINILM = "cross-encoder/ms-marco-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
ROBERTA = "deepset/roberta-base-squad2"
PAIRS = [("Who keeps bees?", "🐝 Mira keeps bees in Tartu."), ("Who keeps goats?", "The ferry leaves at noon.")]


@pytest.mark.parametrize("name", [MINILM, DISTILBERT, ROBERTA])
def test_ids_match_the_checkpoint_s_own_tokenizer(name):
    paragraphs = list(read_paragraphs(str(shared("dev-v2.0.json"))))
    texts = [p.context for p in paragraphs] + [question.text for p in paragraphs for question in p.questions]
    if name == ROBERTA:
        reference = tokenizers.ByteLevelBPETokenizer(*(hf_hub_download(name, f) for f in ("vocab.json", "merges.txt")))
    else:
        reference = tokenizers.Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    tokens = build_tokenizer(find_model(f"hf://{name}").vocabulary)(tf.constant(texts))
    ours = tf.RaggedTensor.from_row_splits(tokens.columns["ids"], tokens.splits).to_list()
    theirs = [encoding.ids for encoding in reference.encode_batch(texts, add_special_tokens=False)]
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 0.999 * len(texts)


def test_a_squad2_checkpoint_exports_in_one_command_and_abstains(tmp_path):
    assert "uncalibrated" in succeeds("export", "--model", f"hf://{ROBERTA}", "--out", tmp_path).stderr
    with Server(tmp_path).in_background() as url:
        assert [(answer.answer, answer.start) for answer in Client(url).ask_many(PAIRS)] == [("Mira", 2), ("", -1)]


def test_a_checkpoint_that_never_learned_to_abstain_always_answers():
    bees, goats = Reader.load(f"hf://{DISTILBERT}").ask_many(PAIRS)
    assert bees.answer.endswith("Mira") and goats.answer and goats.no_answer_probability == 0


def test_minilm_learns_the_sample_and_answers_alike_in_eight_bits(tmp_path):
    succeeds("prepare", "--model", "minilm", "--train", SAMPLE, "--out", tmp_path / "data")
    options = "--epochs", 4, "--set", "batch_size=4", "--set", "curriculum_share=0"
    succeeds("train", "--model", "minilm", "--data", tmp_path / "data", *options, "--out", tmp_path / "model")
    shrink(f"{tmp_path}/model", dev=str(SAMPLE), out=f"{tmp_path}/small")
    assert sum(file.stat().st_size for file in Path(tmp_path / "small").iterdir()) < 25e6

    pair = "Who built the mill?", "The mill stands by the river. It was built in 1790 by Rui Costa."
    full, small = (Reader.load(tmp_path / name).ask(*pair) for name in ("model", "small"))
    assert full.answer == small.answer == "Rui Costa"
