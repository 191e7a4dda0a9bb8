"""A server takes the highest version, so a retrained model must earn its place."""

from keras_qa.data.examples import examples_of, to_utf8
from keras_qa.data.manifest import PreparedData
from keras_qa.documents.answerer import chunks
from keras_qa.evaluation.scores import score
from keras_qa.exporting import versions
from keras_qa.inference.folder import ModelSource
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path

CHUNK_ROWS = 256


def objection(model: ModelSource, data: PreparedData, export: Path) -> str | None:
    """Why `model`, which was trained on `data`, should not replace the newest version in `export`."""
    record = versions.newest_record(export)
    if not versions.versions(export) or (record and record.model == model.fingerprint):
        return None
    current = versions.newest(export)
    if record and record.calibration.min_confidence:
        return f"version {current} has a precision target. Give this model one with `keras-qa export --precision`"
    if record and record.data == data.manifest.fingerprint and not record.calibrated_on:
        theirs = record.scores["validation"]["f1"]
    else:
        theirs = _validation_f1(export / str(current), data)
    ours = model.info.scores["validation"]["f1"]
    return f"its validation F1 is {ours:.2f}, and version {current}'s is {theirs:.2f}" if ours < theirs else None


def _validation_f1(version: Path, data: PreparedData) -> float:
    start_tensorflow()
    from keras_qa.data.records import read_records
    from keras_qa.exporting.served import ServedModel

    served, examples = ServedModel(version), list(examples_of(read_records(data.shards("dev"))))
    answers = []
    for chunk in chunks(((question.text, context) for question, context in examples), CHUNK_ROWS):
        questions, contexts = (list(map(to_utf8, side)) for side in zip(*chunk, strict=True))
        answers += served.predict("serving_default", {"question": questions, "context": contexts})["answer"]
    return score([example.question for example in examples], answers)["f1"]
