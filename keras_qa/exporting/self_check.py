"""What an export must pass before it is published."""

import dataclasses
import math

from keras_qa.answer import MAX_CONTEXT_CHARS, OK
from keras_qa.errors import UserError
from keras_qa.exporting.allowed_ops import ALLOWED_OPS
from keras_qa.exporting.served import ServedModel
from keras_qa.inference.reader import Reader
from keras_qa.storage import Path


def check_export(folder: Path, reader: Reader) -> None:
    """The export loads through a Session, uses only allowed ops, and answers as `reader` does."""
    served = ServedModel(folder)
    if foreign := sorted(ops_of(served) - ALLOWED_OPS):
        raise _failure(f"it uses ops that a stock TF Serving may not run: {', '.join(foreign)}")

    probes = [
        ("Who keeps bees?", "Mira keeps bees in Tartu."),
        ("Where does Zoë live?", "🐝🐝  Zoë lives in\u00a0Malmö.\n"),
        (
            "What was moved?",
            "Rain fell. " * (reader.graph.members[0].windows.size // 3 + 1) + "The fair moved to Bergen",
        ),
        ("Is it up?", ""),
    ]
    rows = [*probes, ("Too long?", "x" * (MAX_CONTEXT_CHARS + 1))]
    columns = {"question": [row[0].encode() for row in rows], "context": [row[1].encode() for row in rows]}
    answers, candidates = served.predict("serving_default", columns), served.predict("candidates", columns)
    if answers["status"][-1] == OK:
        raise _failure("it accepts a context past the limit")
    for row, expected in enumerate(reader.ask_many(probes)):
        for name, value in dataclasses.asdict(expected).items():
            got = answers[name][row]
            if not (math.isclose(got, value, abs_tol=1e-3) if isinstance(value, float) else got == value):
                raise _failure(f"for {probes[row][0]!r} its {name} is {got!r}, and the model's is {value!r}")
        spans = zip(*(candidates[name][row] for name in ("answer", "start", "end")), strict=True)
        if any(probes[row][1][start:end] != text for text, start, end in spans):
            raise _failure(f"for {probes[row][0]!r} a candidate is not a slice of the context")


def ops_of(served: ServedModel) -> set[str]:
    graph = served.meta_graph.graph_def
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    return {node.op for node in nodes}


def _failure(cause: str) -> UserError:
    return UserError(f"The export failed its self-check and was not published: {cause}.")
