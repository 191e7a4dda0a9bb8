"""`keras-qa ask`"""

import dataclasses
import json
from typing import Annotated

import typer

from keras_qa.answer import CANDIDATES, OK, Answer, Candidate
from keras_qa.command import Json, Voters
from keras_qa.errors import UserError


def ask(
    question: str,
    context: Annotated[str, typer.Option(help="The text to read.")],
    models: Voters = None,
    top_k: Annotated[
        int | None, typer.Option(min=1, max=CANDIDATES, help="Also list this many distinct spans.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Answer one question."""
    from keras_qa.inference.sources import find_voters, load_reader

    reader = load_reader(find_voters(models))
    answer = reader.ask(question, context)
    if answer.status != OK:
        raise UserError(f"The {answer.status}.")
    candidates = reader.candidates(question, context, top_k) if top_k else []
    if as_json:
        listed = {"candidates": [dataclasses.asdict(candidate) for candidate in candidates]} if top_k else {}
        print(json.dumps(dataclasses.asdict(answer) | listed))
    else:
        print("\n".join([in_words(answer), *(f"  {n}. {in_words(span)}" for n, span in enumerate(candidates, 1))]))


def in_words(answer: Answer | Candidate) -> str:
    if isinstance(answer, Answer) and answer.status != OK:
        return f"Refused: the {answer.status}."
    text = printable(answer.answer) if answer.start >= 0 else "The text does not say."
    return f"{text}  (confidence {answer.confidence:.2f})"


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
