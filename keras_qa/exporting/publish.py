"""Exports a model as the next version, once it has passed its self-check."""

from keras_qa import storage
from keras_qa.console import note
from keras_qa.exporting import versions
from keras_qa.inference.folder import ModelSource
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path


def publish(source: ModelSource, out: Path) -> Path:
    """Returns the version's folder. If the newest version is already this model, nothing is written."""
    with storage.locked(out):
        current = versions.newest_record(out)
        if current and current.model == source.fingerprint:
            note(f"Version {versions.newest(out)} in {out} is already this model.")
            return out / str(versions.newest(out))

        start_tensorflow()
        from keras_qa.exporting.saved_model import write_saved_model
        from keras_qa.exporting.self_check import check_export
        from keras_qa.inference.reader import Reader

        note(f"Exporting {source.name}")
        reader, info = Reader.from_source(source), source.info
        record = versions.VersionRecord(
            model=source.fingerprint, data=info.data, calibration=reader.calibration, scores=info.scores
        )
        with storage.scratch(out) as draft:  # a server ignores a folder whose name is not a number
            write_saved_model(reader, draft)
            (draft / versions.RECORD_FILE).parent.mkdir()
            storage.write_document(draft / versions.RECORD_FILE, record)
            check_export(draft, reader)
            version = draft.rename(out / str(versions.claim_version(out)))
        if not reader.calibration.fitted:
            note("This model is uncalibrated: its threshold and confidence have not been fitted to any data.")
        return version
