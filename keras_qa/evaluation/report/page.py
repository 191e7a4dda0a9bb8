"""Fills the report's template."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
import numpy as np

from keras_qa import locks, storage
from keras_qa.data.alignment import align
from keras_qa.data.examples import Example, Gold
from keras_qa.errors import UserError
from keras_qa.evaluation.report import analysis
from keras_qa.evaluation.systems import System
from keras_qa.storage import Path

MARKER = b'<meta name="generator" content="keras-qa">'
THRESHOLDS = np.linspace(-15, 15, 121)


def require_replaceable(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--report must end in .html, and {path} does not.")
    if path.exists() and (content := path.read_bytes()) and MARKER not in content:
        raise UserError(f"{path} exists and is not a report. Choose another --report.")


def write_report(
    path: Path, source: str, examples: Sequence[Example], titles: Mapping[str, str], systems: Sequence[System]
) -> None:
    """`titles` has each context's."""
    marks = np.stack([system.marks(examples) for system in systems])
    samples, units, unit = analysis.resampled(marks, examples, titles)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = templates.get_template(
        "page.html"
    ).render(
        source=Path(source).name,
        questions=len(examples),
        units=units,
        unit=unit,
        has_intervals=units >= analysis.MIN_UNITS,
        systems=systems,
        means=100 * marks.mean(axis=1),
        intervals=np.percentile(samples, [2.5, 97.5], axis=0).transpose(1, 2, 0),  # [systems, 3, low or high]
        gaps=np.percentile(samples[:, :, 1] - samples[:, :1, 1], [2.5, 97.5], axis=0).T,
        breakdowns=analysis.breakdowns(marks, examples),
        tables=[analysis.abstention_table(system, examples) for system in systems],
        curves={n: _curve(system, examples) for n, system in enumerate(systems) if system.null_scores is not None},
        reliabilities={
            n: analysis.reliability(system.confidence, marks[n, :, 0])
            for n, system in enumerate(systems)
            if system.confidence is not None
        },
        question_types=analysis.QUESTION_TYPES,
        errors=_errors(examples, systems, marks),
    )
    with locks.locked_file(path):
        storage.write_bytes(path, page.encode(errors="replace"))


def _curve(system: System, examples: Sequence[Example]) -> list[tuple[float, float]]:
    return list(zip(THRESHOLDS, analysis.threshold_curve(system, examples, THRESHOLDS), strict=True))


def _errors(examples: Sequence[Example], systems: Sequence[System], marks: np.ndarray) -> dict[str, Any]:
    """Each question that some system got wrong. A span is its text and its start, or None if it has no place."""
    contexts: dict[str, int] = {}
    rows = []
    for row in np.flatnonzero(marks[:, :, 0].min(axis=0) < 1).tolist():
        question, context = examples[row]
        golds = align(question, context).question.answers or ()
        answers = []
        for system, (exact, f1, _) in zip(systems, marks[:, row], strict=True):
            text = system.predictions[row]
            start = system.starts[row] if system.starts else _likely_start(text or "", golds, context)
            confidence = None if system.confidence is None else round(system.confidence[row], 2)
            span = Gold(text or "", start if text and start >= 0 else None)
            answers.append({"span": span, "kind": _kind(text, bool(golds), exact, f1), "confidence": confidence})
        place = contexts.setdefault(context, len(contexts))
        fields: dict[str, Any] = {
            "id": question.id,
            "question": question.text,
            "type": analysis.question_type(question.text),
        }
        rows.append(fields | {"context": place, "golds": golds, "answers": answers})
    return {"names": [system.name for system in systems], "contexts": list(contexts), "rows": rows}


def _likely_start(text: str, golds: Sequence[Gold], context: str) -> int:
    """Of a prediction that came without offsets: its place nearest to the gold answer."""
    near = golds[0].start or 0 if golds else 0
    starts = [match.start() for match in re.finditer(re.escape(text), context)] if text else []
    return min(starts, key=lambda start: abs(start - near), default=-1)


def _kind(text: str | None, answerable: bool, exact: float, f1: float) -> str:
    if text is None:
        return "no prediction"
    if exact:
        return "right"
    if not text:
        return "missed answer"
    return "false answer" if not answerable else "partly right" if f1 else "wrong span"
