"""What `--model` names: the shipped model, a preset, a model folder, a checkpoint folder or `hf://owner/name`."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

from keras_qa import shipped
from keras_qa.config.overrides import Changes, override
from keras_qa.config.presets import PRESETS, fine_tuning
from keras_qa.config.settings import Settings
from keras_qa.data import hub
from keras_qa.errors import UserError, suggestion
from keras_qa.inference.folder import MODEL_FILE, ModelInfo, ModelSource, open_folder
from keras_qa.inference.pretrained import CONFIG_FILE, open_checkpoint
from keras_qa.provenance import without_folders
from keras_qa.runtime import choose_threads, start_tensorflow
from keras_qa.storage import Path

if TYPE_CHECKING:
    from keras_qa.inference.reader import Reader

ADJUSTABLE = {"dropout", "frozen_vectors"}  # the model settings that stored weights do not fix


def find_model(name: str) -> ModelSource:
    """A name that `keras-qa models` lists wins over a folder's; write `./bidaf` for the folder."""
    if name == shipped.DEFAULT_MODEL:
        return open_folder(Path(shipped.__file__).parent / name, name)
    if preset := PRESETS.get(name):
        if preset.checkpoint:
            source = open_checkpoint(preset.checkpoint)
            return dataclasses.replace(
                source, name=name, info=source.info.model_copy(update={"settings": preset.settings})
            )
        return ModelSource(name, ModelInfo(settings=preset.settings))
    if name.startswith(hub.PREFIX):
        return open_checkpoint(name.rstrip("/"))
    if (Path(name) / MODEL_FILE).exists():
        return open_folder(Path(name), name)
    if (Path(name) / CONFIG_FILE).exists():
        return open_checkpoint(name)
    if (Path(name) / "model" / MODEL_FILE).exists():
        raise UserError(f"{name} holds a whole run. Its model is {Path(name) / 'model'}.")
    if Path(name).exists():
        raise UserError(f"{name} is not a model folder: it has no {MODEL_FILE}, which training writes after an epoch.")
    hint = suggestion(name, [shipped.DEFAULT_MODEL, *PRESETS]) or " `keras-qa models` lists the names."
    raise UserError(f"{name} is neither a folder nor a model's name.{hint}")


def shareable_name(source: ModelSource) -> str:
    """Without this machine's paths, and yet never mistaken for a preset."""
    known = source.name in (shipped.DEFAULT_MODEL, *PRESETS) or source.name.startswith(hub.PREFIX)
    return source.name if known else f"./{without_folders(source.name)}"


def find_trained(name: str) -> ModelSource:
    source = find_model(name)
    if not source.trained:
        hint = f" For the folder of that name, write ./{name}." if name in PRESETS and Path(name).exists() else ""
        raise UserError(f"{name} has not learned to answer questions yet. Train it with `keras-qa run`.{hint}")
    return source


def find_voters(names: Sequence[str] | None) -> list[ModelSource]:
    """The models that answer together. With no name, the shipped one answers alone."""
    return [find_trained(name) for name in names or [shipped.DEFAULT_MODEL]]


def start_tensorflow_for(sources: Sequence[ModelSource]) -> None:
    """With the threads that suit these models. It is slow, so commands check their input first."""
    choose_threads(all(source.info.settings.model.recurrent for source in sources))
    start_tensorflow()


def load_reader(sources: Sequence[ModelSource]) -> Reader:
    start_tensorflow_for(sources)
    from keras_qa.inference.reader import Reader

    return Reader.from_sources(sources)


def training_settings(source: ModelSource, changes: Changes) -> Settings:
    """The settings for training from `source`, with the user's changes."""
    base = source.info.settings
    settings = override(fine_tuning(base) if source.trained else base, changes)
    if source.read_weights:
        for name, value in settings.model:
            if name not in ADJUSTABLE and value != getattr(base.model, name):
                raise UserError(f"model.{name} cannot change: the weights of {source.name} fix it.")
    return settings
