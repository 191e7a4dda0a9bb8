import dataclasses
import json
import shutil

import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_qa import Reader, UserError
from keras_qa.config.architectures import BiDAFConfig
from keras_qa.config.settings import WindowConfig
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.graph import ReadingGraph
from keras_qa.text.tokenizers import build_tokenizer
from tests.vocabularies import WORDS

GOOD = "Who keeps bees?", "Mira keeps bees in Tartu."


def points_at_bergen(inputs, training):
    """Stands in for a trained model where a test must know the answer."""
    logits = tf.pad(tf.where(inputs["context_words"] == WORDS.tokens.index("Bergen"), 20.0, -5.0), [[0, 0], [1, 0]])
    return {"start": logits, "end": logits}


@pytest.fixture(scope="module")
def oracle():
    points_at_bergen.architecture = BiDAFConfig()
    graph = ReadingGraph(points_at_bergen, build_tokenizer(WORDS), WindowConfig(size=50, overlap=10), longest_answer=10)
    return Reader(graph, Calibration())


@pytest.mark.parametrize("before", ["", "  🐝\0 Zoë\u00a0", "Rain fell. " * 300, "Rain fell. " * 20_000], ids=len)
def test_the_end_of_any_text_is_read(oracle, before):
    answer = oracle.ask("Where?", before + "Bergen")
    assert (answer.answer, answer.start, answer.end) == ("Bergen", len(before), len(before) + 6)


def test_an_abstention_is_empty_and_as_sure_as_its_no_answer_probability(oracle):
    answer = oracle.ask("Is it Bergen?", "Rain fell. " * 40)
    assert (answer.answer, answer.start, answer.end, answer.status) == ("", -1, -1, "ok")
    assert answer.confidence == answer.no_answer_probability > 0.9


def test_the_same_evidence_counts_for_less_among_more_windows(oracle):
    few, many = (oracle.read([("Where?", "Rain fell. " * n + "Bergen")]).score.numpy()[0, 0] for n in (5, 500))
    assert few == 40 > many


def test_a_span_in_two_windows_is_one_candidate(oracle):
    candidates = oracle.candidates("Where?", "Rain fell. " * 15 + "Bergen " + "Rain fell. " * 15, top_k=5)
    confidences = [candidate.confidence for candidate in candidates]
    assert len({(candidate.start, candidate.end) for candidate in candidates}) == 5
    assert confidences == sorted(confidences, reverse=True) and sum(confidences) <= 1 + 1e-6


def test_top_k_is_distinct_and_sorted(reader):
    candidates = reader.candidates("Who built the mill?", "Rui Costa built the mill.", top_k=5)
    confidences = [candidate.confidence for candidate in candidates]
    assert len({(candidate.start, candidate.end) for candidate in candidates}) == 5
    assert confidences == sorted(confidences, reverse=True) and confidences[0] <= 1


@pytest.mark.parametrize("context", ["Ida rows.", "Is it up?"])
def test_short_words_score_alike_alone_and_beside_300(reader, context):
    alone, beside = (
        reader.read([("Is it up?", context), *others]) for others in ([], [("And then?", "afterwards " * 300)])
    )
    assert tf.math.is_finite(alone.score).numpy().all()
    assert beside.score.numpy()[0] == pytest.approx(alone.score.numpy()[0], abs=1e-4)


def test_a_bad_row_gets_a_status_and_changes_no_other(reader):
    bad = [("Who?", ""), ("Who?", "  \n"), ("", "Text."), ("word " * 500, "Text."), ("Who?", "a\ud800b")]
    *refused, good, _ = reader.ask_many([*bad, GOOD, ("And?", "Rain fell. " * 300)])
    assert [answer.status for answer in refused] == [
        *("context is empty", "context is empty", "question is empty"),
        *("question is longer than 2000 characters", "context is not valid UTF-8"),
    ]
    assert {(a.answer, a.start, a.end, a.confidence) for a in refused} == {("", -1, -1, 0)}
    assert dataclasses.asdict(good) == pytest.approx(dataclasses.asdict(reader.ask(*GOOD)), abs=1e-4)


@settings(max_examples=30)
@given(context=st.text(max_size=40))
def test_candidates_are_slices_of_any_text(reader, context):
    candidates = reader.candidates("Who?", f"{context} x", top_k=10)
    assert candidates and all(c.answer == f"{context} x"[c.start : c.end] != "" for c in candidates)


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_cell_of_a_data_frame_is_a_plain_error(reader, missing):
    with pytest.raises(UserError, match="context at index 1 must be text"):
        list(reader.ask_many([("Who rows?", "Ida rows."), ("Who rows?", missing)]))
    with pytest.raises(UserError, match="question must be text"):
        reader.candidates(missing, "Ida rows.")


def test_a_model_folder_may_move_and_names_no_path(model, reader, tmp_path):
    moved = shutil.copytree(model, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("tensorboard"))
    assert Reader.load(moved).ask(*GOOD) == reader.ask(*GOOD)
    assert all('"/' not in (moved / name).read_text() for name in ("model.json", "run.json"))


def test_damaged_weights_and_later_formats_are_refused(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "copy")
    info = json.loads((folder / "model.json").read_text())
    (folder / info["weights"]).write_bytes((folder / info["weights"]).read_bytes()[:-1] + b"!")
    with pytest.raises(UserError, match="is damaged"):
        Reader.load(folder)
    (folder / "model.json").write_text(json.dumps(info | {"format_version": 2}))
    with pytest.raises(UserError, match="Upgrade keras-qa"):
        Reader.load(folder)
