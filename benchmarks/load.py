"""Loads the embedded server on loopback, with a new version and a rollback in the middle.

    python -m benchmarks.load QUESTIONS.json

Version 1 is the shipped model, and version 2 a copy. Every answer must be the one that its question gets alone.
"""

import json
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.processes import ours, serving
from keras_qa import UserError
from keras_qa.data.sources import read_labelled
from serving import Client

CLIENTS, REQUESTS, DISTINCT = 32, 5_000, 200


def main(questions_file: str) -> None:
    examples = read_labelled(questions_file)
    pairs = [(question.text, context) for question, context in examples[:: len(examples) // DISTINCT]][:DISTINCT]
    with tempfile.TemporaryDirectory() as folder:
        ours("export", "--out", folder)
        with serving(folder) as (client, server):
            print(json.dumps(load(client, pairs, Path(folder), server), indent=1))


def load(client: Client, pairs: list[tuple[str, str]], export: Path, server: psutil.Process) -> dict:
    def timed(pair: tuple[str, str]) -> tuple[float, tuple[str, int] | None]:
        began = time.perf_counter()
        try:
            answer = client.ask(*pair)
        except UserError:
            return np.nan, None
        return time.perf_counter() - began, (answer.answer, answer.start)

    alone, expected = zip(*map(timed, pairs), strict=True)
    shutil.copytree(export / "1", export / "next")
    results, memory, began = [], [], time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        for number, result in enumerate(pool.map(timed, (pairs[n % DISTINCT] for n in range(REQUESTS))), start=1):
            results.append(result)
            if number in (REQUESTS // 3, 2 * REQUESTS // 3):
                old, new = ("next", "2") if (export / "next").exists() else ("2", "withdrawn")
                (export / old).rename(export / new)
            if number % (REQUESTS // 10) == 0:
                memory.append(round(server.memory_info().rss / 1e6))
    seconds, answers = zip(*results, strict=True)
    return {
        "requests_per_second": round(REQUESTS / (time.perf_counter() - began), 1),
        **{f"p{share}_ms": round(1000 * np.nanpercentile(seconds, share)) for share in (50, 99)},
        "one_client_p50_ms": round(1000 * np.median(alone), 1),
        "failed": answers.count(None),
        "mixed_up": sum(answer not in (None, expected[n % DISTINCT]) for n, answer in enumerate(answers)),
        "server_mb": memory,
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
