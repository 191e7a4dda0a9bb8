"""A model folder: `model.json`, the vocabulary, and the weights file that `model.json` names."""

from collections.abc import Callable
from dataclasses import dataclass

import safetensors.numpy
from pydantic import Field, PositiveInt

from keras_qa import storage
from keras_qa.config.base import Frozen
from keras_qa.config.settings import Settings
from keras_qa.errors import UserError
from keras_qa.inference.calibration import Calibration
from keras_qa.inference.quantization import Weights, dequantize
from keras_qa.storage import Identity, Path
from keras_qa.text.vocabulary import VOCABULARY_FILE, Vocabulary

MODEL_FILE = "model.json"


class ModelInfo(Frozen):
    format_version: int = 1
    settings: Settings
    longest_answer: PositiveInt = 30  # in tokens
    calibration: Calibration = Calibration()
    scores: dict[str, dict[str, float]] = {}  # by the keys of `keras_qa.evaluation.scores.STORED_NAMES`
    data: str | None = None  # the fingerprint of the prepared data that it was trained on
    calibrated_on: str | None = None  # the digest of another file, if the calibration and scores are from one
    weights: str = Field(default="", pattern=r"^[\w.-]*$")  # a file in the folder, named after its content


@dataclass(frozen=True)
class ModelSource:
    """Whatever `--model` names. A preset without a checkpoint has neither a vocabulary nor weights."""

    name: str
    info: ModelInfo
    vocabulary: Vocabulary | None = None
    read_weights: Callable[[], Weights] | None = None
    trained: bool = False  # it can answer as it is
    imported: bool = False  # from another library, so nothing says whether it abstains
    folder: Path | None = None  # if it is a model folder

    @property
    def fingerprint(self) -> str:
        vocabulary = self.vocabulary and self.vocabulary.fingerprint
        return storage.fingerprint({"info": self.info.model_dump(), "vocabulary": vocabulary})

    def tokenizer_identity(self, settings: Settings) -> Identity:
        """What prepared data must match: this model's own vocabulary, or the rules for making one."""
        if self.vocabulary:
            return {"fixed_vocabulary": f"{self.vocabulary.kind}:{self.vocabulary.fingerprint}"}
        return settings.vocabulary.model_dump()


def read_info(folder: Path) -> ModelInfo:
    return storage.read_document(folder / MODEL_FILE, ModelInfo)


def open_folder(folder: Path, name: str) -> ModelSource:
    info = read_info(folder)
    vocabulary = storage.read_document(folder / VOCABULARY_FILE, Vocabulary)
    return ModelSource(
        name, info, vocabulary, lambda: _read_weights(folder / info.weights), trained=True, folder=folder
    )


def save_folder(folder: Path, info: ModelInfo, vocabulary: Vocabulary, weights: Weights) -> ModelInfo:
    """Writes `model.json` last and in one step, so the folder always holds one whole model."""
    content = safetensors.numpy.save(weights)
    info = info.model_copy(update={"weights": _name_of(content)})
    storage.write_bytes(folder / VOCABULARY_FILE, vocabulary.model_dump_json().encode())
    storage.write_bytes(folder / info.weights, content)
    storage.write_document(folder / MODEL_FILE, info)
    for old in folder.glob("weights-*.safetensors"):
        if old.name != info.weights:
            old.unlink()
    return info


def weights_name(weights: Weights) -> str:
    return _name_of(safetensors.numpy.save(weights))


def _name_of(content: bytes) -> str:
    return f"weights-{storage.digest(content)}.safetensors"


def _read_weights(path: Path) -> Weights:
    content = path.read_bytes()
    if _name_of(content) != path.name:
        raise UserError(f"{path} is damaged: its content does not match its name. Copy the model folder again.")
    return dequantize(safetensors.numpy.load(content))
