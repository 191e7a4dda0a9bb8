"""Tiny checkpoints in Hugging Face's layout, and their forward pass written plainly in NumPy."""

import json
import math

import numpy as np
import safetensors.numpy

from tests.vocabularies import BPE, WORDPIECE

WIDTH, HEADS, HIDDEN, LAYERS, POSITIONS = 8, 2, 12, 2, 66
_BERT = "encoder.layer.{}.", "attention.self.query attention.self.key attention.self.value attention.output.dense"
PARTS = {
    "bert": (*_BERT, "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"),
    "distilbert": (
        "transformer.layer.{}.",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin",
        "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
    ),
}
PARTS["roberta"] = PARTS["bert"]


def block_names(kind, n):
    prefix, *parts = PARTS[kind]
    return [prefix.format(n) + part for part in " ".join(parts).split()]


def write_checkpoint(folder, kind, head=True):
    """Returns the weights, without their model prefix."""
    vocabulary, random = BPE if kind == "roberta" else WORDPIECE, np.random.default_rng(0)
    rows = {"word": len(vocabulary.tokens), "position": POSITIONS, "token_type": {"bert": 2, "roberta": 1}.get(kind)}
    shapes = {f"embeddings.{name}_embeddings.weight": (count, WIDTH) for name, count in rows.items() if count}
    layers = {"embeddings.LayerNorm": (WIDTH,)}
    for n in range(LAYERS):
        sizes = [(WIDTH, WIDTH)] * 4 + [(WIDTH,), (HIDDEN, WIDTH), (WIDTH, HIDDEN), (WIDTH,)]
        layers |= dict(zip(block_names(kind, n), sizes, strict=True))
    for name, shape in (layers | ({"qa_outputs": (2, WIDTH)} if head else {})).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}

    folder.mkdir()
    stored = {name if name.startswith("qa") else f"{kind}.{name}": value for name, value in weights.items()}
    safetensors.numpy.save_file(stored, folder / "model.safetensors")
    keys = "hidden_size num_attention_heads intermediate_size num_hidden_layers"
    keys = "dim n_heads hidden_dim n_layers" if kind == "distilbert" else keys
    config = dict(zip(keys.split(), (WIDTH, HEADS, HIDDEN, LAYERS), strict=True))
    (folder / "config.json").write_text(json.dumps(config | {"model_type": kind, "max_position_embeddings": POSITIONS}))
    if kind == "roberta":
        (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(BPE.tokens)}))
        (folder / "merges.txt").write_text("#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in BPE.merges), "utf-8")
    else:
        (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in WORDPIECE.tokens))
    return weights


def forward(weights, kind, ids, segments):
    """Start and end logits [pieces, 2] of one unpadded sequence."""

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][np.arange(len(ids)) + 2 * (kind == "roberta")]
    if kind != "distilbert":
        x = x + weights["embeddings.token_type_embeddings.weight"][np.array(segments) * (kind == "bert")]
    x = norm("embeddings.LayerNorm", x)
    for n in range(LAYERS):
        query, key, value, merge, first_norm, expand, contract, second_norm = block_names(kind, n)
        heads = []
        for q, k, v in zip(*(np.split(dense(name, x), HEADS, -1) for name in (query, key, value)), strict=True):
            scores = np.exp(q @ k.T / math.sqrt(WIDTH / HEADS))
            heads.append(scores / scores.sum(-1, keepdims=True) @ v)
        x = norm(first_norm, x + dense(merge, np.hstack(heads)))
        hidden = dense(expand, x)
        x = norm(second_norm, x + dense(contract, hidden * (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2))
    return dense("qa_outputs", x)
