import json

import pytest
import tensorflow as tf

from keras_qa import Reader
from keras_qa.answer import CANDIDATES
from keras_qa.exporting.served import ServedModel
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.decoding import ILLEGAL
from keras_qa.inference.graph import Reading
from keras_qa.inference.reader import answers_of
from keras_qa.inference.voting import vote
from keras_qa.storage import Path
from tests.checkpoints import write_checkpoint
from tests.helpers import SAMPLE, succeeds

SPANS = {"Ida": (0, 3), "Ida Berg": (0, 8), "Bo": (13, 15), "": (-1, -1)}


def reading(scores, status="ok"):
    """One row, from {span: log odds against "no answer"}."""
    rows = [(text, score, *SPANS[text]) for text, score in scores.items()]
    text, score, start, end = zip(*rows, *[("", ILLEGAL, -1, -1)] * (CANDIDATES - len(rows)), strict=True)
    return Reading(tf.constant([status]), *(tf.constant([v]) for v in (text, score, start, end)), tf.zeros(1))


def voted(*readings):
    return vote(list(readings), (Calibration(),) * len(readings))


@pytest.mark.parametrize(
    ("members", "winner"),
    [
        ([{"Ida": 0.1}, {"Ida": 0.1}, {"Bo": 30}], "Ida"),  # votes beat certainty
        ([{"Ida": -0.1}, {"Bo": -0.1}, {"Ida": 30}], ""),  # an abstention is a vote
        ([{"Ida": 1}, {"Bo": 4}], "Bo"),  # ties go to the larger summed probability,
        ([{"Ida": 4}, {"Bo": 4, "Ida": 3}, {"Ida Berg": 5}], "Ida"),  # to which runners-up add,
        ([{"Ida": 9}, {"Bo": -1}], "Ida"),  # against an abstention too
        ([{"Ida": 1}, {"Bo": -9}], ""),
    ],
)
def test_the_majority_wins(members, winner):
    (answer,) = answers_of(voted(*map(reading, members)), Calibration())
    assert (answer.answer, answer.start, answer.end) == (winner, *SPANS[winner])


def test_candidates_are_distinct_and_a_refusal_stands():
    assert voted(reading({"Ida": 2, "Bo": 1}), reading({"Ida": 2})).start.numpy()[0, :3].tolist() == [0, 13, -1]
    (answer,) = answers_of(voted(reading({"Ida": 2}), reading({}, "context is empty")), Calibration())
    assert (answer.answer, answer.status) == ("", "context is empty")


def test_models_with_different_tokenizers_vote_in_every_command(model, reader, tmp_path):
    write_checkpoint(tmp_path / "bert", "bert")
    voters = "--model", tmp_path / "bert", "--model", model, "--model", model

    def exact(*models):
        return json.loads(succeeds("evaluate", *models, "--input", SAMPLE, "--json").stdout)["exact"]

    succeeds("predict", *voters[:2], *voters[:4], "--input", SAMPLE, "--out", tmp_path / "vote.json")
    assert (
        exact(*voters)
        == exact("--model", model)
        != exact(*voters[:2])
        == exact("--predictions", tmp_path / "vote.json")
    )

    assert "uncalibrated" in succeeds("export", *voters[:4], "--out", tmp_path / "export").stderr
    pair = "Who keeps bees?", "Mira keeps bees in Tartu."
    served = ServedModel(Path(tmp_path / "export/1"))
    spans = served.predict("candidates", {"question": [pair[0].encode()], "context": [pair[1].encode()]})["answer"][0]
    assert spans[:5] == [span.answer for span in Reader.load(tmp_path / "bert", model).candidates(*pair)]
