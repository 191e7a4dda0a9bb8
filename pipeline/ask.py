"""`keras-qa ask`"""

import dataclasses
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from keras_qa.answer import CANDIDATES, MAX_CONTEXT_CHARS, OK, Answer, Candidate
from keras_qa.command import Json, Voters
from keras_qa.errors import UserError

if TYPE_CHECKING:
    from keras_qa.documents.answerer import Answerer

UNSURE = 0.35  # below this, a model abstains for its precision target and not because it finds no answer


def ask(
    question: str,
    files: Annotated[list[str] | None, typer.Argument(help="Text or Markdown files, or folders of them.")] = None,
    context: Annotated[str | None, typer.Option(help="The text to read, in place of files.")] = None,
    models: Voters = None,
    url: Annotated[str | None, typer.Option(help="Ask this server, such as http://127.0.0.1:8501.")] = None,
    top_k: Annotated[int, typer.Option(min=0, max=CANDIDATES, help="Also list this many distinct spans.")] = 0,
    as_json: Json = False,
) -> None:
    """Answer one question, from files or from a text."""
    from keras_qa.documents.collection import Documents

    if bool(files) == (context is not None):
        raise UserError("Give either files to read or --context.")
    if context and os.path.isfile(context):
        raise UserError(f"--context takes a text, and {context} is a file. To read it, leave out --context.")
    candidates: Sequence[Candidate]
    if context is None or (url and len(context) > MAX_CONTEXT_CHARS):
        documents = Documents.read(*files or ()) if context is None else Documents({"--context": context})
        answer: Answer = (found := _answerer(models, url).ask_documents(question, documents, top_k))
        candidates = found.candidates
    else:
        answerer = _answerer(models, url)
        if (answer := answerer.ask(question, context)).status != OK:
            raise UserError(f"The {answer.status}.")
        candidates = answerer.candidates(question, context, top_k) if top_k else []

    if as_json:
        listed = {"candidates": [dataclasses.asdict(candidate) for candidate in candidates]} if top_k else {}
        print(json.dumps(dataclasses.asdict(answer) | listed))
    else:
        print("\n".join([in_words(answer), *(f"{n:>3}. {in_words(span)}" for n, span in enumerate(candidates, 1))]))


def _answerer(models: list[str] | None, url: str | None) -> Answerer:
    if url is None:
        from keras_qa.inference.sources import find_voters, load_reader

        return load_reader(find_voters(models))
    if models:
        raise UserError("Give either --model or --url, not both.")
    from serving.client import Client

    return Client(url)


def in_words(answer: Answer | Candidate) -> str:
    fields = dataclasses.asdict(answer)
    if fields.get("status", OK) != OK:
        return f"Refused: the {fields['status']}."
    if answer.start < 0 and answer.confidence < UNSURE:
        return "Not sure enough to answer."
    text = printable(answer.answer) if answer.start >= 0 else "The text does not say."
    place = "\n     " + printable("{file}:{line}: {sentence}".format(**fields)) if fields.get("file") else ""
    return f"{text}  (confidence {answer.confidence:.2f}){place}"


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
