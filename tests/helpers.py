"""Builders that many tests share."""

import contextlib
import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipeline.cli import app

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "pipeline/sample/skerrow.json"
TINY = ["--set", "width=8", "--set", "char_width=4", "--set", "vector_width=8", "--set", "batch_size=8"]


def cli(*arguments):
    """Runs a command in this process. A traceback fails the test."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def succeeds(*arguments):
    result = cli(*arguments)
    assert result.exit_code == 0, result.stderr
    return result


def refusal(*arguments):
    """The message of a command that must fail."""
    result = cli(*arguments)
    assert result.exit_code == 1, result.output
    return result.stderr.splitlines()[-1]


def start(*arguments, **options):
    """Starts a command in its own process."""
    command = [sys.executable, "-m", "pipeline", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def question(text, answer=None, start=None, id=None):
    answers = [] if answer is None else [{"text": answer, "answer_start": start}]
    return {"id": id or text, "question": text, "answers": answers}


def write_squad(path, paragraphs, titles=None):
    """Writes {context: [question, ...]} as SQuAD JSON, one article a paragraph."""
    articles = [
        {"title": titles[n] if titles else "", "paragraphs": [{"context": context, "qas": questions}]}
        for n, (context, questions) in enumerate(paragraphs.items())
    ]
    path.write_text(json.dumps({"data": articles}))
    return path


def snapshot(folder):
    """Every file's content, to show that a command changed nothing."""
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != ".lock"}


def shared(name):
    """A real data file, kept beside the checkout."""
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"needs {name}")
    return path


@contextlib.contextmanager
def disk_full_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextlib.contextmanager
def at_step(number, action):
    """Calls `action` during that step. What it returns, if anything, becomes the loss."""
    from keras_qa.training.learner import Learner

    step = Learner.step

    def watched(self, batch, rate, current):
        loss = step(self, batch, rate, current)
        return (current == number and action()) or loss

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Learner, "step", watched)
        yield
