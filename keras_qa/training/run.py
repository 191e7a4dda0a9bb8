"""A training run's folder: what it was started with, and whether it has finished."""

import contextlib

from pydantic import BaseModel, field_validator

from keras_qa import locks, storage
from keras_qa.config.settings import MACHINE_SETTINGS, Settings
from keras_qa.console import note
from keras_qa.data.manifest import PreparedData, refuse_data_folder
from keras_qa.errors import UserError
from keras_qa.inference.folder import MODEL_FILE, ModelInfo, ModelSource, read_info
from keras_qa.inference.sources import shareable_name, training_settings
from keras_qa.provenance import Provenance, made_here, without_folders
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Identity, Path
from keras_qa.training.schedule import Position
from keras_qa.training.team import joining_team

RUN_FILE = "run.json"
TENSORBOARD = "tensorboard"
CHECKPOINT_FILE = "checkpoint.safetensors"


class RunRecord(BaseModel):
    format_version: int = 1
    identity: Identity
    finished: Position | None = None  # with the steps, windows and seconds that it took
    provenance: Provenance | None = None  # of the process that finished it

    def trained_on(self, digest: str) -> bool:
        return digest in self.identity["data"]["train"]

    @field_validator("identity")
    @classmethod
    def _with_later_settings(cls, identity: Identity) -> Identity:
        """A setting that did not exist when the run started had its default."""
        return identity | _settings_identity(
            Settings(**{k: v for k, v in identity.items() if k in Settings.model_fields})
        )


def run_of(source: ModelSource) -> RunRecord | None:
    """The run that wrote this model's folder, if `train` did."""
    if source.folder and (source.folder / RUN_FILE).exists():
        return storage.read_document(source.folder / RUN_FILE, RunRecord)
    return None


def run_identity(source: ModelSource, settings: Settings, data: PreparedData) -> Identity:
    inputs = {"data": data.manifest.identity, "starting_weights": source.info.weights or None}
    return _settings_identity(settings) | inputs


def _settings_identity(settings: Settings) -> Identity:
    return settings.model_dump(exclude={"vocabulary": True, "training": MACHINE_SETTINGS})


def train_model(source: ModelSource, settings: Settings, data: PreparedData, out: Path) -> ModelInfo | None:
    """Starts, resumes or skips the run in `out`. Returns its best model, or on a worker that is not the chief, None."""
    check_data(source, settings, data)
    record = RunRecord(identity=run_identity(source, settings, data))
    with joining_team() as team, contextlib.ExitStack() as held:

        def open_run() -> bytes:
            refuse_data_folder(out)
            held.enter_context(locks.locked(out))
            return _start_or_resume(out, record).model_dump_json().encode()

        opened = RunRecord.model_validate_json(team.on_chief(open_run))
        changed = storage.differences(opened.identity, record.identity)
        if team.highest(len(changed))[0]:
            raise UserError(f"The workers have different commands: {'; '.join(changed) or 'see the others'}.")
        if opened.finished:
            note(f"{out} is already trained with this data and these settings.")
        else:
            start_tensorflow()
            from keras_qa.training.assembly import fit

            record.provenance = _provenance(source, settings, data, out)
            record.finished = fit(source, settings, data, out, out / CHECKPOINT_FILE, team)
            team.on_chief(lambda: _finish(out, record))
        return read_info(out) if team.leads else None


def _start_or_resume(out: Path, wanted: RunRecord) -> RunRecord:
    has_model = (out / MODEL_FILE).exists()
    if has_model or (out / CHECKPOINT_FILE).exists():
        earlier = _earlier_run(out, wanted)
        return earlier if has_model else wanted
    storage.write_document(out / RUN_FILE, wanted)
    return wanted


def _provenance(source: ModelSource, settings: Settings, data: PreparedData, out: Path) -> Provenance:
    arguments = [
        "--model",
        shareable_name(source),
        "--data",
        without_folders(data.folder),
        "--out",
        without_folders(out),
    ]
    defaults = training_settings(source, []).by_name()
    for name, value in settings.by_name().items():
        if value is not None and value != defaults[name]:
            text = str(value).lower().removesuffix(".0")
            arguments += [f"--{name}", text] if name in ("epochs", "minutes") else ["--set", f"{name}={text}"]
    return made_here("train", *arguments)


def _finish(out: Path, record: RunRecord) -> None:
    storage.write_document(out / RUN_FILE, record)
    (out / CHECKPOINT_FILE).unlink()


def _earlier_run(out: Path, wanted: RunRecord) -> RunRecord:
    if not (out / RUN_FILE).exists():
        raise UserError(f"{out} already holds a model. Choose another --out.")
    earlier = storage.read_document(out / RUN_FILE, RunRecord)
    if changed := storage.differences(earlier.identity, wanted.identity):
        raise UserError(
            f"{out} holds a different run: {'; '.join(changed)}. "
            f"Choose another --out; --model {out} then carries on from its weights."
        )
    return earlier


def check_data(source: ModelSource, settings: Settings, data: PreparedData) -> None:
    prepared, needed = data.manifest.identity["tokenizer"], source.tokenizer_identity(settings)
    again = f"Run `keras-qa prepare --model {source.name}` with another --out."
    fits = data.vocabulary == source.vocabulary if source.vocabulary else "fixed_vocabulary" not in prepared
    if not fits:
        raise UserError(
            f"{data.folder} was prepared with another tokenizer or vocabulary than {source.name}'s. {again}"
        )
    if not source.vocabulary and settings.vocabulary != source.info.settings.vocabulary and prepared != needed:
        changed = "; ".join(storage.differences(prepared, needed, "vocabulary."))
        raise UserError(f"{data.folder} was prepared with other settings: {changed}. {again}")
