"""How far each of some short runs got: its loss, and its F1 on answerable questions with abstention off.

python benchmarks/learning.py DEV.json MODEL...
"""

import json
import sys
from pathlib import Path

from keras_qa.runtime import avoid_onednn, start_tensorflow

EVERY = 3  # question


def main(dev: str, *folders: str) -> None:
    avoid_onednn()
    start_tensorflow()
    from keras_qa import Reader
    from keras_qa.data.sources import read_labelled
    from keras_qa.evaluation.assessment import assess
    from keras_qa.inference.calibration import Calibration

    examples = read_labelled(dev)[::EVERY]
    for folder in map(Path, folders):
        scores = assess(Reader.load(folder), examples, lambda _: None).scores(Calibration(abstains=False))
        run = json.loads((folder / "run.json").read_text())["finished"]
        figures = {"windows": run["windows"], "nll": round(scores["nll"], 2), "f1": round(scores["HasAns_f1"], 1)}
        print(json.dumps({"model": folder.name} | figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
