"""Imports a Hugging Face checkpoint of BERT, DistilBERT or RoBERTa, without PyTorch."""

import re
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, which some checkpoints are stored in)
import numpy as np
import safetensors
import safetensors.numpy

from keras_qa import storage
from keras_qa.config.architectures import EncoderConfig
from keras_qa.config.overrides import override
from keras_qa.config.presets import ENCODER, encoder_rate
from keras_qa.config.settings import MARKER_TOKENS
from keras_qa.data import hub
from keras_qa.data.files import read_json
from keras_qa.errors import UserError
from keras_qa.inference.folder import ModelInfo, ModelSource
from keras_qa.inference.quantization import Weights
from keras_qa.storage import Path
from keras_qa.text.vocabulary import Vocabulary

CONFIG_FILE = "config.json"
SPAN_HEAD = "span_head.kernel"


class Family(NamedTuple):
    sizes: dict[str, str]  # our settings, and their keys in the checkpoint's config
    activation: str  # likewise
    block: str  # the prefix of a block's weights
    parts: tuple[str, ...]  # query, key and value, then the layers of `_BLOCK_LAYERS`
    byte_pairs: bool = False
    first_position: int = 0


_BLOCK_LAYERS = "attention.merge", "attention_norm", "expand", "contract", "output_norm"
_BERT = Family(
    sizes={
        "width": "hidden_size",
        "layers": "num_hidden_layers",
        "heads": "num_attention_heads",
        "feed_forward_width": "intermediate_size",
    },
    activation="hidden_act",
    block="encoder.layer",
    parts=(
        *("attention.self.query", "attention.self.key", "attention.self.value"),
        *("attention.output.dense", "attention.output.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
)
FAMILIES = {
    "bert": _BERT,
    "distilbert": Family(
        sizes={"width": "dim", "layers": "n_layers", "heads": "n_heads", "feed_forward_width": "hidden_dim"},
        activation="activation",
        block="transformer.layer",
        parts=(
            *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
            *("attention.out_lin", "sa_layer_norm"),
            *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
        ),
    ),
    "roberta": _BERT._replace(byte_pairs=True, first_position=2),
}


class Files(NamedTuple):
    """A checkpoint's files, on the Hub or in a folder."""

    source: str

    def get(self, name: str) -> Path:
        if self.source.startswith(hub.PREFIX):
            return hub.download(f"{self.source}/{name}")
        if not (path := Path(self.source) / name).exists():
            raise hub.NotAvailable(f"{self.source} has no {name}, which keras-qa needs to import a checkpoint.")
        return path

    def find(self, name: str) -> Path | None:
        try:
            return self.get(name)
        except hub.NotAvailable:
            return None


def open_checkpoint(source: str) -> ModelSource:
    files = Files(source)
    config = read_json(files.get(CONFIG_FILE))
    family = _family(config, source)
    vocabulary = _vocabulary(files, family)
    weights_file = files.get("model.safetensors")
    try:
        with safetensors.safe_open(weights_file, "numpy") as tensors:
            has_head = "qa_outputs.weight" in tensors.keys()  # noqa: SIM118  (not a dict)
        architecture = EncoderConfig(
            **{ours: config[theirs] for ours, theirs in family.sizes.items()},
            positions=config["max_position_embeddings"] - family.first_position,
            norm_epsilon=config.get("layer_norm_eps", 1e-12),
        )
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise UserError(f"{source} is damaged or incomplete: {error}") from error

    def read_weights() -> Weights:
        try:
            return _renamed(safetensors.numpy.load_file(weights_file), family, architecture, len(vocabulary.tokens))
        except KeyError as error:
            raise UserError(f"{source} has no weight {error} in model.safetensors.") from error

    room = architecture.positions - MARKER_TOKENS
    size = min(ENCODER.windows.size, room * 4 // 5)
    changes = {"size": size, "overlap": size // 3, "question_size": min(ENCODER.windows.question_size, room - size)}
    changes |= {"learning_rate": encoder_rate(architecture)}  # type: ignore[dict-item]
    settings = override(ENCODER.model_copy(update={"model": architecture}), list(changes.items()))
    info = ModelInfo(settings=settings, weights=storage.file_digest(weights_file))
    return ModelSource(source, info, vocabulary, read_weights, trained=has_head, imported=True)


def _family(config: dict[str, Any], source: str) -> Family:
    kind = config.get("model_type")
    if kind not in FAMILIES:
        raise UserError(f"{source} is a {kind!r} model. The supported architectures are {', '.join(FAMILIES)}.")
    for key, supported in ((FAMILIES[kind].activation, "gelu"), ("position_embedding_type", "absolute")):
        if config.get(key, supported) != supported:
            raise UserError(f"{source} has {key} = {config[key]!r}. Only {supported!r} is supported.")
    return FAMILIES[kind]


def _vocabulary(files: Files, family: Family) -> Vocabulary:
    def lines(name: str) -> list[str]:
        return files.get(name).read_text(encoding="utf-8").removesuffix("\n").split("\n")

    if path := files.find("tokenizer.json"):
        model = read_json(path)["model"]
        ids, merges = model["vocab"], model.get("merges", [])
    elif family.byte_pairs:
        ids, merges = (
            read_json(files.get("vocab.json")),
            [m for m in lines("merges.txt") if not m.startswith("#version")],
        )
    else:
        ids, merges = {token: index for index, token in enumerate(lines("vocab.txt"))}, []
    needed = {"<s>", "</s>", "Ġ"} if family.byte_pairs else {"[CLS]", "[SEP]", "[UNK]"}
    if not isinstance(ids, dict) or not needed <= ids.keys():
        raise UserError(f"{files.source} has a tokenizer that is not supported: only WordPiece and byte-level BPE are.")

    options = read_json(path) if (path := files.find("tokenizer_config.json")) else {}
    lowercase = not family.byte_pairs and options.get("do_lower_case", "A" not in ids)
    if options.get("strip_accents") not in (None, lowercase) or options.get("add_prefix_space"):
        raise UserError(f"{files.source} sets strip_accents or add_prefix_space in a way that is not supported.")

    by_id = {index: token for token, index in ids.items()}
    return Vocabulary(
        kind="bpe" if family.byte_pairs else "wordpiece",
        tokens=[by_id.get(index, f"[gap{index}]") for index in range(max(by_id) + 1)],
        merges=[merge.split(" ") if isinstance(merge, str) else merge for merge in merges],
        lowercase=lowercase,
    )


def _renamed(stored: Weights, family: Family, config: EncoderConfig, vocabulary_size: int) -> Weights:
    """The checkpoint's weights under our names and in our layout."""
    theirs = {_plain(name): value.astype(np.float32, copy=False) for name, value in stored.items()}
    # RoBERTa has one segment and DistilBERT none: both of ours then get the same vector.
    segments = theirs.get("embeddings.token_type_embeddings.weight", np.zeros((1, config.width), np.float32))
    ours = {
        "pieces.embeddings": theirs["embeddings.word_embeddings.weight"][:vocabulary_size],
        "positions.embeddings": theirs["embeddings.position_embeddings.weight"][family.first_position :],
        "segments.embeddings": segments[[0, 0 if family.byte_pairs else min(1, len(segments) - 1)]],
    }

    def copy(layer: str, *sources: str) -> None:
        names = ("gamma", "beta") if layer.endswith("norm") else ("kernel", "bias")
        for name, suffix in zip(names, ("weight", "bias"), strict=True):
            ours[f"{layer}.{name}"] = np.concatenate([theirs[f"{source}.{suffix}"] for source in sources]).T

    copy("embedding_norm", "embeddings.LayerNorm")
    for n in range(config.layers):
        parts = [f"{family.block}.{n}.{part}" for part in family.parts]
        copy(f"blocks.{n}.attention.query_key_value", *parts[:3])
        for layer, part in zip(_BLOCK_LAYERS, parts[3:], strict=True):
            copy(f"blocks.{n}.{layer}", part)
    if "qa_outputs.weight" in theirs:  # its bias is the same for every slot, so it changes nothing
        ours[SPAN_HEAD] = theirs["qa_outputs.weight"].T
    return ours


def _plain(name: str) -> str:
    """A weight's name without the model's prefix, and with one spelling for layer norms."""
    return re.sub(r"^(bert|distilbert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias")
