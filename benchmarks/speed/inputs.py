"""Samples of the real files, written as SQuAD JSON."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from keras_qa.data.alignment import align
from keras_qa.data.examples import Example, Gold
from keras_qa.data.sources import read_labelled


def shuffled(file: Path) -> list[Example]:
    """The usable questions, with true offsets."""
    examples = read_labelled(str(file))
    random.Random(0).shuffle(examples)
    aligned = ((align(*example), example.context) for example in examples)
    return [Example(found.question, context) for found, context in aligned if not found.skipped]


def passage(example: Example, chars: int) -> Example:
    """This many characters of the context, around the answer."""
    start, end = example.question.span
    first = max(min((start + end - chars) // 2, start, len(example.context) - chars), 0)
    question = example.question._replace(answers=(Gold(example.context[start:end], start - first),))
    return Example(question, example.context[first : max(first + chars, end)])


def write(path: Path, examples: Iterable[Example]) -> Path:
    def paragraph(example: Example) -> dict:
        question = example.question
        answers = [{"text": text, "answer_start": start} for text, start in question.answers[:1]]
        return {"context": example.context, "qas": [{"id": question.id, "question": question.text, "answers": answers}]}

    path.write_text(json.dumps({"data": [{"title": path.stem, "paragraphs": list(map(paragraph, examples))}]}))
    return path
