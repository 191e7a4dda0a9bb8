"""`keras-qa evaluate`"""

import json
from typing import Annotated

import typer

from keras_qa.command import Input, Json, application
from keras_qa.console import note, progress_bar
from keras_qa.errors import UserError


def evaluate(
    source: Input,
    model: Annotated[str | None, typer.Option(help="A model folder, a checkpoint folder or hf://owner/name.")] = None,
    predictions: Annotated[
        str | None, typer.Option(help="A file that `predict` wrote, or an {id: answer} file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a model, or a file of predictions, on labelled questions."""
    from keras_qa.data.examples import examples_of
    from keras_qa.data.sources import locate, read_paragraphs
    from keras_qa.evaluation.predictions import read_predictions, require_distinct
    from keras_qa.evaluation.scores import require_labels, score, table
    from keras_qa.inference.sources import find_trained, load_reader
    from keras_qa.storage import Path

    if (model is None) == (predictions is None):
        raise UserError("Give either --model or --predictions.")
    examples = list(examples_of(read_paragraphs(locate(source))))
    questions = [example.question for example in examples]
    require_labels(questions, source)
    if predictions is not None:
        require_distinct((question.id for question in questions), source)
        answers = read_predictions(Path(predictions))
        scores = score(questions, [answers.get(question.id) for question in questions])
    else:
        assert model
        reader = load_reader(find_trained(model))
        from keras_qa.evaluation.assessment import assess

        with progress_bar("evaluate") as show:
            scores = assess(reader, examples, lambda done: show(done, "")).scores(reader.calibration)

    for key, cause in (("missing", "have no prediction"), ("refused", "were refused (`predict` says why)")):
        if key in scores:
            note(f"{scores[key]:,} of {len(questions):,} questions {cause}, and count as wrong.")
    print(json.dumps(scores, indent=2) if as_json else table(scores))


if __name__ == "__main__":
    application(evaluate)()
