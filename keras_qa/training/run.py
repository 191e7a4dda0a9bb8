"""A training run's folder: what it was started with, and whether it has finished."""

from pydantic import BaseModel, field_validator

from keras_qa import storage
from keras_qa.config.architectures import WordModelConfig
from keras_qa.config.settings import Settings
from keras_qa.console import note
from keras_qa.data.manifest import PreparedData, refuse_data_folder
from keras_qa.errors import UserError
from keras_qa.inference.folder import MODEL_FILE, ModelInfo, ModelSource, read_info
from keras_qa.runtime import avoid_onednn, start_tensorflow
from keras_qa.storage import Identity, Path
from keras_qa.training.schedule import Position

RUN_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"


class RunRecord(BaseModel):
    format_version: int = 1
    identity: Identity
    finished: Position | None = None  # with the steps, windows and seconds that it took

    @field_validator("identity")
    @classmethod
    def _with_later_settings(cls, identity: Identity) -> Identity:
        """A setting that did not exist when the run started had its default."""
        return identity | _settings_identity(
            Settings(**{k: v for k, v in identity.items() if k in Settings.model_fields})
        )


def run_identity(source: ModelSource, settings: Settings, data: PreparedData) -> Identity:
    inputs = {"data": data.manifest.identity, "starting_weights": source.info.weights or None}
    return _settings_identity(settings) | inputs


def _settings_identity(settings: Settings) -> Identity:
    return settings.model_dump(exclude={"vocabulary": True, "training": {"checkpoint_minutes"}})


def choose_kernels(settings: Settings) -> None:
    """A word model's shapes follow each batch's distinct words. Only oneDNN is quick in bfloat16."""
    if isinstance(settings.model, WordModelConfig) and not settings.training.mixed_precision:
        avoid_onednn()


def train_model(source: ModelSource, settings: Settings, data: PreparedData, out: Path) -> ModelInfo:
    """Starts, resumes or skips the run in `out`, and returns its best model."""
    _check_data(source, settings, data)
    record = RunRecord(identity=run_identity(source, settings, data))
    refuse_data_folder(out)
    with storage.locked(out):
        checkpoint = out / CHECKPOINT_FILE
        if checkpoint.exists() or (out / MODEL_FILE).exists():
            if _earlier_run(out, record).finished and (out / MODEL_FILE).exists():
                note(f"{out} is already trained with this data and these settings.")
                return read_info(out)
        else:
            storage.write_document(out / RUN_FILE, record)

        choose_kernels(settings)
        start_tensorflow()
        from keras_qa.training.assembly import fit

        record.finished = fit(source, settings, data, out, checkpoint)
        storage.write_document(out / RUN_FILE, record)
        checkpoint.unlink()
        return read_info(out)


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


def _check_data(source: ModelSource, settings: Settings, data: PreparedData) -> None:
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
