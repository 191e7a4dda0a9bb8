"""python -m benchmarks.speed TRAIN DEV COVID_QA GLOVE [STAGE...] rewrites those stages in results/speed.json."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.ceiling import ceiling
from benchmarks.speed.stages import Stages
from keras_qa.provenance import this_machine

RESULTS = Path(__file__).parents[1] / "results" / "speed.json"
STAGES = "starting", "preparing", "training", "other_presets", "serving", "predicting", "ceiling"


def main(train: str, dev: str, papers: str, vectors: str, *chosen: str) -> None:
    results = json.loads(RESULTS.read_text()) if chosen and RESULTS.exists() else {}
    with tempfile.TemporaryDirectory() as folder:
        stages = Stages(*map(Path, (train, dev, papers, vectors, folder)))
        for name in chosen or STAGES:
            rows = []
            for row in ceiling() if name == "ceiling" else getattr(stages, name)():
                rows.append(row._replace(ours=round(row.ours, 2), peer=row.peer and round(row.peer, 2))._asdict())
                print(*rows[-1].values(), sep="\t", flush=True)
            results[name] = {"hardware": this_machine(), "rows": rows}
            RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
