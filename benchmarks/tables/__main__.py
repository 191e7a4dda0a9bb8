"""python -m benchmarks.tables rewrites every table and plot that is made from the files in results/."""

import json
from pathlib import Path

from benchmarks.tables import plots, scores, timings
from benchmarks.tables.gaps import gaps
from benchmarks.tables.markdown import filled
from benchmarks.tables.records import ABLATIONS, LATENCY, RESULTS, SYSTEMS, read_records
from keras_qa.shipped import PRESET_SCORES

ROOT = Path(__file__).parents[2]


def tables() -> dict[Path, str]:
    """Each file as it should be."""
    records = read_records(SYSTEMS)
    rows = [row for stage in json.loads((RESULTS / "speed.json").read_text()).values() for row in stage["rows"]]
    pages = {
        "README.md": {"scores": scores.headlines(records)},
        "docs/results.md": {
            "scores": scores.beside_published(records),
            "gaps": gaps(records),
            "ablations": scores.ablations(read_records(ABLATIONS)),
        },
        "docs/performance.md": {"peers": timings.beside_peers(rows), "alone": timings.alone(rows)},
    }
    files = {ROOT / name: filled((ROOT / name).read_text("utf-8"), **parts) for name, parts in pages.items()}
    return files | {PRESET_SCORES: scores.listed(records)}


def pictures() -> dict[Path, str]:
    records, milliseconds = read_records(SYSTEMS), json.loads(LATENCY.read_text())["milliseconds"]
    return {
        ROOT / "docs/f1-latency.svg": plots.f1_against_latency(records, milliseconds),
        ROOT / "docs/learning-curves.svg": plots.learning_curves(records),
    }


if __name__ == "__main__":
    for path, content in (tables() | pictures()).items():
        path.write_text(content, "utf-8")
