"""Exports a model as the next version, once it has passed its self-check."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from keras_qa import locks, storage
from keras_qa.console import counted, note
from keras_qa.data.examples import Example
from keras_qa.evaluation.scores import Scores, summary
from keras_qa.exporting import versions
from keras_qa.inference.folder import ModelSource
from keras_qa.inference.sources import load_reader
from keras_qa.storage import Path

if TYPE_CHECKING:
    from keras_qa.inference.reader import Reader


class Calibrating(NamedTuple):
    """Labelled questions to fit the threshold and the confidence to."""

    examples: Sequence[Example]
    digest: str
    precision: float | None


def publish(sources: Sequence[ModelSource], out: Path, calibrating: Calibrating | None = None) -> Path:
    """Returns the version's folder. If the newest version is already this model, nothing is written."""
    fingerprint = "+".join(source.fingerprint for source in sources)
    known = sources[0].info.model_dump(include={"data", "calibrated_on", "scores"}) if len(sources) == 1 else {}
    if calibrating:
        known |= {"calibrated_on": calibrating.digest, "precision": calibrating.precision}
    with locks.locked(out):
        current, wanted = versions.newest_record(out), (fingerprint, known.get("calibrated_on"), known.get("precision"))
        if current and (current.model, current.calibrated_on, current.precision) == wanted:
            note(f"Version {versions.newest(out)} in {out} is already this model.")
            return out / str(versions.newest(out))

        note(f"Exporting {' + '.join(source.name for source in sources)}")
        reader = load_reader(sources)
        from keras_qa.exporting.saved_model import write_saved_model
        from keras_qa.exporting.self_check import check_export

        if calibrating:
            known["scores"] = {"validation": _calibrate(reader, calibrating)}
        record = versions.VersionRecord(model=fingerprint, calibration=reader.calibration, **known)
        with storage.scratch(out) as draft:  # a server ignores a folder whose name is not a number
            write_saved_model(reader, draft)
            storage.write_document(draft / versions.RECORD_FILE, record)
            check_export(draft, reader)
            version = out / str(versions.claim_version(out, fingerprint))
            storage.move_folder(draft, version, last=versions.GRAPH_FILE)
        if not reader.calibration.fitted:
            note("This model is uncalibrated. --calibrate fits its threshold and confidence to your questions.")
        if not reader.calibration.abstains and not reader.calibration.min_confidence:
            note("This model never learned to abstain: it answers even when the text does not say.")
        return version


def _calibrate(reader: Reader, calibrating: Calibrating) -> Scores:
    from keras_qa.evaluation.assessment import assess_with_progress

    assessment = assess_with_progress(reader, calibrating.examples)
    reader.calibration = assessment.calibrate(reader.calibration)
    if calibrating.precision:
        fit = assessment.fit_precision(reader.calibration, calibrating.precision)
        reader.calibration = reader.calibration.model_copy(update={"min_confidence": fit.min_confidence})
        note(str(fit))
    scores = assessment.scores(reader.calibration)
    note(f"Calibrated on {counted(len(calibrating.examples), 'question')}: {summary(scores)}")
    if "NoAns_total" not in scores:
        note("None of them is unanswerable, so nothing here measures false answers.")
    return scores
