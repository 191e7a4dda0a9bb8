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
    if not (present := versions.versions(export)):
        return None
    current = present[-1]
    earlier = [number for number, known in versions.read_ledger(export).models.items() if known == model.fingerprint]
    if current in earlier:
        return f"version {current} is already this model"
    if earlier and not (export / str(earlier[-1])).exists():
        return f"this model was version {earlier[-1]}, which was withdrawn. --force publishes it again"
    record = versions.newest_record(export)
    if record and record.precision:
        return f"version {current} has a precision target. Give this model one with `keras-qa export --precision`"
    if record and record.data == data.manifest.fingerprint and not record.calibrated_on:
        theirs = record.scores["validation"]["f1"]
    else:
        theirs = _validation_f1(export / str(current), data)
    ours = model.info.scores["validation"]["f1"]
    if ours < theirs:
        return f"its validation F1 is {ours:.2f}, and version {current}'s is {theirs:.2f}. --force publishes it anyway"
    return None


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
