"""`keras-qa models`"""

import json
from typing import Any

from keras_qa.command import Json
from keras_qa.shipped import DEFAULT_MODEL, PRESET_SCORES

FOOTNOTE = f"""
Only {DEFAULT_MODEL} comes with weights. The others are presets for `train` and `run`.
Scores are validation scores on half of SQuAD 2.0's dev set. --json names the hardware."""


def models(as_json: Json = False) -> None:
    """List what --model takes by name, with millions of trainable weights and the SQuAD 2.0 scores reached."""
    from keras_qa.config.presets import PRESETS
    from keras_qa.inference.sources import find_model

    shipped = PRESETS["minilm"].model_copy(update={"summary": "Ready to answer: minilm, trained on SQuAD 2.0"})
    scores = json.loads(PRESET_SCORES.read_bytes())
    scores[DEFAULT_MODEL] = find_model(DEFAULT_MODEL).info.scores["validation"]
    rows: list[dict[str, Any]] = [
        {"name": name, "summary": preset.summary, "million_weights": preset.size, "scores": scores.get(name)}
        for name, preset in ({DEFAULT_MODEL: shipped} | PRESETS).items()
    ]
    print(json.dumps(rows, indent=2) if as_json else _table(rows))


def _table(rows: list[dict[str, Any]]) -> str:
    lines = [f"{'':<22}{'weights':>8}{'EM / F1':>14}{'after':>9}"]
    for row in rows:
        scores = row["scores"] or {}
        reached = "{exact:.1f} / {f1:.1f}".format(**scores) if scores else ""
        after = f"{scores['training_seconds'] / 60:.0f} min" if "training_seconds" in scores else ""
        lines.append(f"{row['name']:<22}{row['million_weights']:>6.1f} M{reached:>14}{after:>9}  {row['summary']}")
    return "\n".join([*lines, FOOTNOTE])
