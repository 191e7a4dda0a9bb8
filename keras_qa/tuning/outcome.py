"""A search's ranked trials as a table, and its winner as a recipe."""

import os

import tomli_w

from keras_qa import storage
from keras_qa.config.overrides import bare_name
from keras_qa.config.presets import PRESETS
from keras_qa.config.settings import VocabularyConfig
from keras_qa.errors import UserError
from keras_qa.shipped import DEFAULT_MODEL
from keras_qa.storage import Path
from keras_qa.tuning.study import Study, Trial

RECIPE_FILE = "best.toml"


def table(study: Study, trials: list[Trial]) -> str:
    settings = list(dict.fromkeys(dimension.setting for dimension in study.space.dimensions))
    rows = [["trial", "F1", "EM", "NLL", "budget", *settings]]
    for trial in trials:
        values = study.settings.by_name() | dict(trial.changes)
        scores = [f"{score:.2f}" for score in trial.scores.values()] if trial.scores else ["failed", "", ""]
        rows.append([trial.name, *scores, f"{trial.share:.0%}", *(str(values[name]) for name in settings)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows)


def write_recipe(study: Study, winner: Trial) -> Path:
    if not winner.scores:
        raise UserError("Every trial failed, and so did the default settings. The causes are above.")
    name, manifest = study.source.name, study.data.manifest
    by_name = name in (DEFAULT_MODEL, *PRESETS) or storage.is_remote(name)
    vocabulary = {k: v for k, v in manifest.identity["tokenizer"].items() if v != dict(VocabularyConfig()).get(k, v)}
    full = winner._replace(share=1)
    changed, typed = [bare_name(key) for key, _ in study.changes_of(full)], study.settings_of(full).by_name()
    recipe = {
        "model": name if by_name else os.path.abspath(name),
        **(manifest.files.model_dump(exclude_defaults=True) if manifest.files else {}),
        "settings": vocabulary | {key: typed[key] for key in changed if typed[key] is not None},
    }
    heading = f"# Trial {winner.name} of a search, with a validation F1 of {winner.scores['f1']:.2f}.\n"
    storage.write_bytes(study.out / RECIPE_FILE, (heading + tomli_w.dumps(recipe)).encode())
    return study.out / RECIPE_FILE
