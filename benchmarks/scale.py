"""Prepares SQuAD, and SQuAD repeated under new ids, and trains briefly on each: the time and the peak memory.

python -m benchmarks.scale TRAIN.json.gz DEV.json FOLDER [COPIES]
"""

import json
import os
import subprocess
import sys
import time

from keras_qa.data.files import read_json
from keras_qa.storage import Path


def measure(*arguments: object) -> dict[str, float]:
    began = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "pipeline", *map(str, arguments)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return {"seconds": round(time.monotonic() - began), "peak_gb": round(usage.ru_maxrss / 1e6, 2)}


def write_repeated(train: Path, copies: int, out: Path) -> None:
    """An article at a time: a command's peak memory starts from this process's."""
    articles = read_json(train)["data"]
    with out.open("w") as file:
        for copy in range(copies):
            for number, article in enumerate(articles):
                text = json.dumps(article | {"title": f"{article['title']} {copy}"})
                file.write(("," if copy or number else '{"data": [') + text.replace('"id": "', f'"id": "{copy}-'))
        file.write("]}")


def main(train: str, dev: str, folder: str, copies: str = "10") -> None:
    for count in (1, int(copies)):
        out = Path(folder) / str(count)
        out.mkdir(parents=True)
        write_repeated(Path(train), count, out / "train.json")
        model, data = ("--model", "bidaf"), out / "data"
        prepared = measure(
            "prepare",
            *model,
            "--train",
            out / "train.json",
            "--dev",
            dev,
            "--out",
            data,
            "--set",
            f"min_count={2 * count}",
        )
        trained = measure("train", *model, "--data", data, "--minutes", 1, "--out", out / "model")
        print(json.dumps({"copies": count, "prepare": prepared, "train": trained}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
