"""`keras-qa check`"""

import itertools
import json
from typing import Annotated, Any

import typer

from keras_qa.command import Blanks, Json
from keras_qa.console import counted
from pipeline.ask import printable

FINDINGS = {
    "repaired": "with a wrong offset, moved to the nearest match",
    "chosen": "with no offset and several matches, placed nearest to the question's words",
    "duplicates": "asked before of the same context",
    "conflicts": "of those with another answer",
    "repeated_ids": "with an id that was used before",
}


def check(
    files: Annotated[list[str], typer.Argument(help="Files of questions, such as the training and the dev file.")],
    blank_answers: Blanks = None,
    as_json: Json = False,
) -> None:
    """Say what training would see in these files, and what they share."""
    from keras_qa.data.census import Census
    from keras_qa.data.sources import expand, locate, read_paragraphs

    sources = [locate(source) for pattern in files for source in expand(pattern)]
    censuses = [Census(source, read_paragraphs(source, blank_answers=blank_answers)) for source in sources]
    figures = [census.figures() for census in censuses]
    overlaps = [first.overlap(second) for first, second in itertools.combinations(censuses, 2)]
    if as_json:
        totals = {key: sum(each[key] for each in figures) for key in ("questions", "usable", "unanswerable", *FINDINGS)}
        print(json.dumps(totals | {"files": figures, "overlap": overlaps}, indent=2))
        return
    lines = [line for each in figures for line in _describe(each)]
    for overlap in overlaps:
        contexts, questions = counted(overlap["contexts"], "context"), counted(overlap["questions"], "question")
        lines.append(f"{' and '.join(overlap['files'])} share {contexts} and {questions}")
    print("\n".join(map(printable, lines)))


def _describe(figures: dict[str, Any]) -> list[str]:
    from beam_jobs.report import skipped_line

    lines = [
        "{file}: {usable:,} of {questions:,} questions are usable, on ".format(**figures)
        + counted(figures["contexts"], "context"),
        "  {unanswerable:,} unanswerable ({unanswerable_share:.0%})".format(**figures),
        *(f"  {figures[key]:,} {meaning}" for key, meaning in FINDINGS.items() if figures[key]),
    ]
    for reason, skipped in figures["skipped"].items():
        lines.append(skipped_line(reason, skipped["count"], skipped["ids"]))
    for name, words in figures["words"].items():
        lines.append(
            "  words in each {name}: median {median:,}, 95% up to {p95:,}, longest {max:,}".format(name=name, **words)
        )
    return lines
