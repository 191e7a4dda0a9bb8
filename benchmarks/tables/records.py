"""The files that `evaluate --record` wrote, and the published scores that they are set against."""

import json
from collections.abc import Iterable
from pathlib import Path

from keras_qa.config.presets import PRESETS
from keras_qa.shipped import DEFAULT_MODEL

RESULTS = Path(__file__).parents[1] / "results"
LATENCY = RESULTS / "latency.json"
SYSTEMS = DEFAULT_MODEL, *PRESETS, "vote"
ABLATIONS = {
    "ablations/default": "The default recipe",
    "ablations/no-match-features": "`match_features=false`",
    "ablations/no-curriculum": "`curriculum_share=0`",
}
PUBLISHED = {  # EM and F1
    "bidaf": (58.6, 61.8),
    "bidaf-char": (63.3, 66.7),
    "bidaf-gru": (57.2, 60.8),
    "bidaf-gru-char": (61.1, 64.3),
    "bidaf-self-attention": (60.0, 63.0),
    "coattention": (58.1, 61.4),
    "dcn": (57.3, 58.7),
    "qanet": (64.8, 68.5),
    "qanet-lite": (64.8, 68.3),
    "qanet-xtra-att": (65.3, 68.6),
    "qanet-xl": (61.8, 64.9),
    "insemble": (63.6, 66.6),
    "vote": (66.9, 70.5),
}

type Records = dict[str, dict]


def read_records(names: Iterable[str]) -> Records:
    """Those that exist."""
    files = {name: RESULTS / f"{name}.json" for name in names}
    return {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}


def best_first(records: Records) -> Records:
    return dict(sorted(records.items(), key=lambda item: -item[1]["f1"]))


def behind(name: str, record: dict) -> bool:
    return name in PUBLISHED and record["f1"] < PUBLISHED[name][1]


def presets_of(name: str, record: dict) -> list[str]:
    """A vote's members, or else the system alone."""
    return [member["command"].split("--model ")[1].split()[0] for member in record.get("members", [])] or [name]


def budget(record: dict) -> str:
    """Such as "60 min, 2 cores". A vote and the shipped model have none of their own."""
    if "curve" not in record:
        return ""
    cores, *gpus = record["hardware"].split(" + ")
    return f"{record['training_seconds'] / 60:.0f} min, {' + '.join(gpus) or cores.split(' of ')[0]}"
