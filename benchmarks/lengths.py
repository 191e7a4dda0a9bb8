"""What longer input costs: a served context of ten times the length, and `predict` on ten times the rows.

python -m benchmarks.lengths DEV.json
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.scale import measure
from keras_qa.answer import MAX_CONTEXT_CHARS
from keras_qa.data.sources import read_labelled
from serving import Client

QUESTION = "Who ruled the duchy of Normandy?"


def served(text: str) -> None:
    serve = [sys.executable, "-m", "pipeline", "serve", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            client = Client(next(line for line in server.stderr if "http://" in line).split()[-1])
            for chars in (2_000, 20_000, MAX_CONTEXT_CHARS, MAX_CONTEXT_CHARS + 1):
                seconds = []
                for _ in range(3):
                    began = time.perf_counter()
                    status = client.ask(QUESTION, text[:chars]).status
                    seconds.append(time.perf_counter() - began)
                memory = round(psutil.Process(server.pid).memory_info().rss / 1e9, 2)
                print(json.dumps({"chars": chars, "ms": round(1000 * min(seconds)), "gb": memory, "status": status}))
        finally:
            server.terminate()


def predicted(text: str, folder: Path) -> None:
    """The rows are short and all differ, so that there can be many."""
    for rows in (2_000, 20_000):
        with (folder / "rows.jsonl").open("w") as file:
            for n in range(rows):
                print(
                    json.dumps({"question": "Who?", "context": text[20 * n : 20 * n + 60], "title": "x" * 9_000}),
                    file=file,
                )
        cost = measure("predict", "--input", folder / "rows.jsonl", "--out", folder / f"{rows}.jsonl")
        print(json.dumps({"rows": rows, "mb": (folder / "rows.jsonl").stat().st_size // 10**6} | cost), flush=True)


if __name__ == "__main__":
    articles = "\n\n".join(dict.fromkeys(context for _, context in read_labelled(sys.argv[1])))
    served(articles)
    with tempfile.TemporaryDirectory() as scratch:
        predicted(articles, Path(scratch))
