"""`keras-qa evaluate`"""

import json
from typing import Annotated

import typer

from keras_qa.command import Blanks, Input, Json, Voters, application
from keras_qa.console import note
from keras_qa.errors import UserError


def evaluate(
    source: Input,
    models: Voters = None,
    predictions: Annotated[
        str | None, typer.Option(help="A file that `predict` wrote, or an {id: answer} file.")
    ] = None,
    report: Annotated[
        str | None, typer.Option(help="Also write this HTML page. It shows each model, and their vote.")
    ] = None,
    record: Annotated[
        str | None, typer.Option(help="Also write this JSON file: scores, latency, and how it was trained.")
    ] = None,
    blank_answers: Blanks = None,
    as_json: Json = False,
) -> None:
    """Score a model, or a file of predictions, on labelled questions."""
    from keras_qa.data.sources import labelled_examples, locate, read_paragraphs
    from keras_qa.evaluation.predictions import require_distinct
    from keras_qa.evaluation.report import page
    from keras_qa.evaluation.scores import comparison, table
    from keras_qa.evaluation.systems import assess_systems, recorded_system
    from keras_qa.inference.sources import find_voters
    from keras_qa.storage import Path
    from keras_qa.training import result

    if models and predictions is not None:
        raise UserError("Give either --model or --predictions, not both.")
    if record and predictions is not None:
        raise UserError("--record describes a model, and --predictions has none.")
    if record:
        result.make_room(Path(record))
    if report:
        page.require_replaceable(Path(report))
    paragraphs = list(read_paragraphs(locate(source), blank_answers=blank_answers))
    examples = labelled_examples(source, paragraphs)
    if predictions is not None:
        require_distinct((example.question.id for example in examples), source)
        systems = [recorded_system(Path(predictions), examples)]
    else:
        systems = assess_systems(found := find_voters(models), examples)

    scores = systems[-1].scores
    for key, cause in (("missing", "have no prediction"), ("refused", "were refused (`predict` says why)")):
        if key in scores:
            note(f"{scores[key]:,} of {len(examples):,} questions {cause}, and count as wrong.")
    if len(systems) > 1 and not as_json:
        print(comparison([(system.name, system.scores) for system in systems]), end="\n\nTheir vote:\n")
    print(json.dumps(scores, indent=2) if as_json else table(scores))
    if report:
        page.write_report(Path(report), source, examples, {p.context: p.title for p in paragraphs}, systems)
        note(f"Wrote {report}")
    if record:
        result.write_result(Path(record), result.result_of(systems[-1], found, examples, source))
        note(f"Wrote {record}")


if __name__ == "__main__":
    application(evaluate)()
