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
    blank_answers: Blanks = None,
    as_json: Json = False,
) -> None:
    """Score a model, or a file of predictions, on labelled questions."""
    from keras_qa.data.sources import read_labelled
    from keras_qa.evaluation.predictions import read_predictions, require_distinct
    from keras_qa.evaluation.scores import score, table
    from keras_qa.inference.sources import find_voters, load_reader
    from keras_qa.storage import Path

    if models and predictions is not None:
        raise UserError("Give either --model or --predictions, not both.")
    examples = read_labelled(source, blank_answers)
    questions = [example.question for example in examples]
    if predictions is not None:
        require_distinct((question.id for question in questions), source)
        answers = read_predictions(Path(predictions))
        scores = score(questions, [answers.get(question.id) for question in questions])
    else:
        reader = load_reader(find_voters(models))
        from keras_qa.evaluation.assessment import assess_with_progress

        scores = assess_with_progress(reader, examples).scores(reader.calibration)

    for key, cause in (("missing", "have no prediction"), ("refused", "were refused (`predict` says why)")):
        if key in scores:
            note(f"{scores[key]:,} of {len(questions):,} questions {cause}, and count as wrong.")
    print(json.dumps(scores, indent=2) if as_json else table(scores))


if __name__ == "__main__":
    application(evaluate)()
