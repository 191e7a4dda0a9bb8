"""Runs keras-qa and its peers, each in a process of its own."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from serving import Client

COMMAND = [sys.executable, "-m", "pipeline"]
PEER_PYTHON = os.environ.get("PEER_PYTHON", ".venv-peers/bin/python")


class Finished(NamedTuple):
    began: float
    seconds: float
    output: str


def ours(*arguments: object) -> Finished:
    return _run(*COMMAND, *arguments)


def peer(*arguments: object) -> Finished:
    return _run(PEER_PYTHON, "-m", "benchmarks.peers", *arguments)


def peer_figure(*arguments: object) -> float:
    return json.loads(peer(*arguments).output)


@contextlib.contextmanager
def serving(export: object) -> Iterator[tuple[Client, psutil.Process]]:
    with psutil.Popen([*COMMAND, "serve", "--export", str(export), "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            yield Client(server.stderr.readline().split()[-1].decode(), retries=0), server
        finally:
            server.terminate()


def _run(*command: object) -> Finished:
    began = time.time()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return Finished(began, time.time() - began, done.stdout)
