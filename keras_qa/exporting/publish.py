"""Exports a model as the next version, once it has passed its self-check."""

from collections.abc import Sequence

from keras_qa import storage
from keras_qa.console import note
from keras_qa.exporting import versions
from keras_qa.inference.folder import ModelSource
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path


def publish(sources: Sequence[ModelSource], out: Path) -> Path:
    """Returns the version's folder. If the newest version is already this model, nothing is written."""
    fingerprint = "+".join(source.fingerprint for source in sources)
    with storage.locked(out):
        current = versions.newest_record(out)
        if current and current.model == fingerprint:
            note(f"Version {versions.newest(out)} in {out} is already this model.")
            return out / str(versions.newest(out))

        start_tensorflow()
        from keras_qa.exporting.saved_model import write_saved_model
        from keras_qa.exporting.self_check import check_export
        from keras_qa.inference.reader import Reader

        note(f"Exporting {' + '.join(source.name for source in sources)}")
        reader = Reader.from_sources(sources)
        known = sources[0].info.model_dump(include={"data", "scores"}) if len(sources) == 1 else {}
        record = versions.VersionRecord(model=fingerprint, calibration=reader.calibration, **known)
        with storage.scratch(out) as draft:  # a server ignores a folder whose name is not a number
            write_saved_model(reader, draft)
            (draft / versions.RECORD_FILE).parent.mkdir()
            storage.write_document(draft / versions.RECORD_FILE, record)
            check_export(draft, reader)
            version = draft.rename(out / str(versions.claim_version(out)))
        if not reader.calibration.fitted:
            note("This model is uncalibrated: its threshold and confidence have not been fitted to any data.")
        return version
