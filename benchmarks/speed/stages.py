"""What is timed. Each stage yields its rows."""

import functools
import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

from benchmarks.speed import inputs
from benchmarks.speed.processes import Finished, ours, peer, peer_figure, serving
from keras_qa.config.presets import PRESETS
from keras_qa.data.examples import Example
from keras_qa.data.sources import read_labelled
from keras_qa.runtime import start_tensorflow
from keras_qa.shipped import DEFAULT_MODEL

MINILM, ROBERTA = PRESETS["minilm"].checkpoint.removeprefix("hf://"), "deepset/roberta-base-squad2"
RATE = "questions/s"
SHORT, LONG, PAGES = "paragraphs", "long passages", "pages"
CHARS = {LONG: 1_300, PAGES: 8_000}  # of COVID-QA's papers
QUESTIONS = {"bidaf": 3_072, "bidaf-char": 3_072, "qanet": 768, "minilm": 768}  # trained on; a third as many long ones
WITHOUT_PEERS = {"bidaf-gru": 3_072, "coattention": 3_072, "dcn": 768, "qanet-xl": 768, "insemble": 768}


class Row(NamedTuple):
    work: str
    unit: str  # a rate, or else less is better
    ours: float
    peer: float | None = None


@dataclass(frozen=True)
class Stages:
    train: Path
    dev: Path
    papers: Path
    vectors: Path
    folder: Path

    def starting(self) -> Iterator[Row]:
        yield Row("`--help`", "s", statistics.median(ours("--help").seconds for _ in range(5)))
        yield Row("The first answer from `ask`", "s", ours("ask", "Who?", "--context", "Mira keeps bees.").seconds)
        yield Row("`export`, the shipped model", "s", ours("export", "--out", self.folder / "timed-export").seconds)

    def preparing(self) -> Iterator[Row]:
        peer("tokenize", MINILM, self._sample(SHORT, 8))  # downloads
        theirs = peer("tokenize", MINILM, self.train, self.dev).seconds
        for name in ("bidaf-char", "minilm"):
            took = self._prepare(name, self.train, self.dev, self.folder / f"squad-{name}").seconds
            yield Row(f"Prepare SQuAD for `{name}`", "s", took, theirs)

    def training(self) -> Iterator[Row]:
        for name, count in QUESTIONS.items():
            for text, questions in ((SHORT, count), (LONG, count // 3)):
                _, rate, first_step = self._trained(name, text, questions)
                theirs = peer_figure("train", MINILM if name == "minilm" else name, self._sample(text, questions))
                yield Row(f"Train `{name}`, {text}", RATE, rate, theirs)
                if (name, text) == ("qanet", SHORT):
                    yield Row("The first step of `qanet`", "s", first_step)

    def other_presets(self) -> Iterator[Row]:
        for name, count in WITHOUT_PEERS.items():
            _, rate, first_step = self._trained(name, SHORT, count)
            yield Row(f"Train `{name}`, {SHORT}", RATE, rate)
            yield Row(f"The first step of `{name}`", "s", first_step)

    def serving(self) -> Iterator[Row]:
        files = {SHORT: self._sample(SHORT, 150), PAGES: self._sample(PAGES, 11)}
        theirs = {text: peer_figure("latency", ROBERTA, file) for text, file in files.items()}
        for name, model in self._readers().items():
            ours("export", "--model", model, "--out", export := self.folder / f"export-{name}")
            with serving(export) as (client, server):
                for text, file in files.items():
                    times = []
                    for question, context in read_labelled(str(file)):
                        began = time.perf_counter()
                        client.ask(question.text, context)
                        times.append(1000 * (time.perf_counter() - began))
                    yield Row(f"One question over REST, `{name}`, {text}", "ms", statistics.median(times), theirs[text])
                yield Row(f"Memory of the server, `{name}`", "GB", server.memory_info().rss / 1e9)

    def predicting(self) -> Iterator[Row]:
        for name, model in self._readers().items():
            for text, file in (("the dev split", self.dev), (LONG, self._sample(LONG, 1_000))):
                examples, out = read_labelled(str(file)), self.folder / f"{name}-{file.stem}.jsonl"
                took = ours("predict", "--model", model, "--input", file, "--out", out).seconds
                third = inputs.write(self.folder / "third.json", examples[::3])
                theirs = peer_figure("forward", MINILM if name == DEFAULT_MODEL else name, third)
                yield Row(f"`predict`, `{name}`, {text}", RATE, len(examples) / took, theirs)
        report = "--predictions", self.folder / f"{DEFAULT_MODEL}-{self.dev.stem}.jsonl", "--report"
        took = ours("evaluate", "--input", self.dev, *report, self.folder / "report.html").seconds
        yield Row("The report on the dev split's predictions", "s", took)

    def _readers(self) -> dict[str, object]:
        return {DEFAULT_MODEL: DEFAULT_MODEL, "bidaf-char": self._trained("bidaf-char", SHORT, QUESTIONS["bidaf"])[0]}

    def _trained(self, name: str, text: str, count: int) -> tuple[Path, float, float]:
        """The model's folder, its questions a second, and the seconds from the command to the end of its first step."""
        kind = "minilm" if name == "minilm" else "bidaf-char"
        data, model = (self.folder / f"{start}-{text}-{count}" for start in (f"data-{kind}", name))
        self._prepare(kind, self._sample(text, count), self._sample(SHORT, 8), data)
        done = ours("train", "--model", name, "--data", data, "--out", model, "--epochs=1", "--set=curriculum_share=0")
        spent = json.loads((model / "run.json").read_text())["finished"]  # its seconds leave out the first step
        start_tensorflow()  # which reads the log
        (log,) = (model / "tensorboard").iterdir()
        first_step = next(event.wall_time for event in EventFileLoader(str(log)).Load() if event.step == 1)
        return model, count * (1 - 1 / spent["step"]) / spent["seconds"], first_step - done.began

    def _prepare(self, name: str, train: Path, dev: Path, out: Path) -> Finished:
        vectors = [] if name == "minilm" else ["--vectors", self.vectors]
        return ours("prepare", "--model", name, "--train", train, "--dev", dev, *vectors, "--out", out)

    def _sample(self, text: str, count: int) -> Path:
        examples = _shuffled(self.train if text == SHORT else self.papers)[:count]
        cut = examples if text == SHORT else [inputs.passage(example, CHARS[text]) for example in examples]
        return inputs.write(self.folder / f"{text}-{count}.json", cut)


@functools.cache
def _shuffled(file: Path) -> list[Example]:
    return inputs.shuffled(file)
