"""The tables of scores in the README and docs/results.md, and those that `keras-qa models` lists."""

import json
from itertools import starmap

from benchmarks.tables.markdown import table
from benchmarks.tables.records import ABLATIONS, PUBLISHED, SYSTEMS, Records, behind, best_first, budget
from keras_qa.config.presets import PRESETS

MEASURES = ["EM / F1", "F1 at threshold 0", "F1, answerable", "AvNA", "NLL"]
LISTED = "exact", "f1", "avna", "nll", "training_seconds", "hardware"


def beside_published(records: Records) -> str:
    def line(name: str) -> list[str]:
        published = "{} / {}".format(*PUBLISHED[name]) if name in PUBLISHED else ""
        if not (record := records.get(name)):
            return [f"`{name}`", published, "not yet trained", *[""] * 6]
        return [f"`{name}`", published, *_measures(name, record), budget(record), _seen(record)]

    shown = [name for name in SYSTEMS if name in records or name in PUBLISHED]
    return table(["Model", "Published", *MEASURES, "Training", "Questions seen"], map(line, shown))


def ablations(records: Records) -> str:
    lines = ([ABLATIONS[name], *_measures(name, record), _seen(record)] for name, record in records.items())
    return table(["Settings", *MEASURES, "Questions seen"], lines)


def headlines(records: Records) -> str:
    def line(name: str, record: dict) -> list[str]:
        training = budget(record) or (
            f"{len(record['members'])} models" if "members" in record else "shipped, from a pretrained encoder"
        )
        published = str(PUBLISHED[name][1]) if name in PUBLISHED else ""
        return [f"`{name}`", training, *(f"{record[key]:.1f}" for key in ("exact", "f1", "f1_untuned")), published]

    lines = starmap(line, best_first(records).items())
    return table(["Model", "Training", "EM", "F1", "F1 at threshold 0", "Published F1"], lines)


def listed(records: Records) -> str:
    scores = {name: {key: record[key] for key in LISTED} for name, record in records.items() if name in PRESETS}
    return json.dumps(scores, indent=1) + "\n"


def _measures(name: str, record: dict) -> list[str]:
    linked = f"[{record['exact']:.1f} / {record['f1']:.1f}](../benchmarks/results/{name}.json)"
    others = (f"{record[key]:.1f}" for key in ("f1_untuned", "HasAns_f1", "avna"))
    return [linked + " (behind)" * behind(name, record), *others, f"{record['nll']:.2f}"]


def _seen(record: dict) -> str:
    return f"{record['questions_seen']:,}" if "questions_seen" in record else ""
