"""python -m benchmarks.peers JOB MODEL QUESTIONS.json [ARGUMENT] prints the job's figure as JSON."""

import functools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from benchmarks.peers import squad, words
from benchmarks.peers.networks import NETWORKS


def tokenize(name: str, *files: str) -> int:
    """The number of windows. The caller times the whole process."""
    from transformers import AutoTokenizer

    from benchmarks.peers.pieces import windows

    tokenizer, questions = AutoTokenizer.from_pretrained(name), [q for file in files for q in squad.read(file)]
    return sum(len(windows(tokenizer, questions[n : n + 1000]).encodings) for n in range(0, len(questions), 1000))


def train(name: str, file: str) -> float:
    """Questions a second over one epoch of ready-made batches, in float32 or bfloat16, whichever is quicker."""
    questions = squad.read(file)
    model, batches, loss = _prepared(name, questions, 32 if name in NETWORKS else 16)
    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, lr=1e-4, fused=True)

    def step(batch: Any, mixed: bool) -> None:
        with torch.autocast("cpu", enabled=mixed):
            value = loss(batch)
        value.backward()
        torch.nn.utils.clip_grad_norm_(weights, 5)
        optimizer.step()
        optimizer.zero_grad()

    steps = [functools.partial(step, mixed=mixed) for mixed in (False, True)]
    quicker = min(steps, key=lambda each: min(_seconds(each, batches[:1] * 2)))
    return len(questions) / sum(_seconds(quicker, batches))


@torch.inference_mode()
def forward(name: str, file: str) -> float:
    """Questions a second through the network alone."""
    questions = squad.read(file)
    model, batches, loss = _prepared(name, questions, 64 if name in NETWORKS else 16)
    model.eval()
    loss(batches[0])
    return len(questions) / sum(_seconds(loss, batches))


def latency(name: str, file: str) -> float:
    """The median milliseconds from one question to its answer."""
    return 1000 * statistics.median(_seconds(_answerer(name), squad.read(file)))


def agreement(name: str, file: str, predictions: str) -> int:
    """How many of the answers in an {id: answer} file are the ones that transformers gives."""
    answer, theirs = _answerer(name), json.loads(Path(predictions).read_bytes())
    return sum(answer(question) == theirs[question.id] for question in squad.read(file))


def _answerer(name: str) -> Callable[[squad.Question], str]:
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    from benchmarks.peers.pieces import answer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForQuestionAnswering.from_pretrained(name)
    return lambda question: answer(tokenizer, model, question)


def _prepared(name: str, questions: list[squad.Question], size: int) -> tuple[torch.nn.Module, list, Callable]:
    """A model, its batches, and the function from a batch to its loss."""
    if name in NETWORKS:
        network = NETWORKS[name]()

        def loss(batch: words.Batch) -> torch.Tensor:
            start, end = network(batch.context, batch.question)
            return cross_entropy(start, batch.start) + cross_entropy(end, batch.end)

        return network, words.batches(questions, size), loss

    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    from benchmarks.peers.pieces import batches

    settings = {"num_labels": 2, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    model = AutoModelForQuestionAnswering.from_pretrained(name, **settings)
    model.get_input_embeddings().requires_grad_(False)  # as in the `minilm` preset, like the dropout
    return model, batches(AutoTokenizer.from_pretrained(name), questions, size), lambda batch: model(**batch).loss


def _seconds(work: Callable[[Any], object], items: list) -> list[float]:
    times = []
    for item in items:
        began = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - began)
    return times


if __name__ == "__main__":
    torch.set_flush_denormal(True)
    jobs = {job.__name__: job for job in (tokenize, train, forward, latency, agreement)}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
