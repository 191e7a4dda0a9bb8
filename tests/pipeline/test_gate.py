import dataclasses
import json
import shutil

import pytest

from keras_qa.data.manifest import PreparedData
from keras_qa.exporting import versions
from keras_qa.inference.sources import find_model
from keras_qa.storage import Path
from pipeline.gate import objection
from tests.helpers import question, succeeds, write_squad


def scoring(model, change):
    """The same model with its validation F1 changed."""
    source = find_model(str(model))
    scores = {"validation": {"f1": source.info.scores["validation"]["f1"] + change}}
    return dataclasses.replace(source, info=source.info.model_copy(update={"scores": scores}))


@pytest.mark.parametrize("recorded", [{}, {"data": "other", "scores": {}}], ids=["stored scores", "scored again"])
def test_only_a_model_that_is_no_worse_on_the_same_data_is_published(model, data, export, tmp_path, recorded):
    folder, prepared = shutil.copytree(export, tmp_path / "export"), PreparedData.open(Path(data))
    record = folder / "1/assets.extra/keras_qa.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | recorded))
    assert "version 1's is" in objection(scoring(model, -0.01), prepared, Path(folder))
    assert objection(scoring(model, 0), prepared, Path(folder)) is None


def test_a_repeat_undoes_neither_a_calibration_nor_a_rollback(model, data, export, tmp_path):
    folder, prepared = Path(shutil.copytree(export, tmp_path / "export")), PreparedData.open(Path(data))
    unseen = write_squad(tmp_path / "unseen.json", {"Ida rows.": [question("Who rows?", "Ida", 0)]})
    said = succeeds("export", "--model", model, "--calibrate", unseen, "--out", folder).stderr
    assert "Calibrated on 1 question:" in said and "None of them is unanswerable" in said
    assert objection(find_model(str(model)), prepared, folder) == "version 2 is already this model"

    better = scoring(model, 50)
    versions.claim_version(folder, better.fingerprint)
    assert "version 3, which was withdrawn" in objection(better, prepared, folder)
