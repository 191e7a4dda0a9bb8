"""`keras-qa predict`"""

from typing import Annotated

import typer

from keras_qa.command import Input, Voters, application
from keras_qa.errors import UserError


def predict(
    source: Input,
    out: Annotated[str, typer.Option(help="F.jsonl or F.csv for every output, or F.json for just {id: answer}.")],
    models: Voters = None,
) -> None:
    """Answer a file of questions."""
    import itertools
    from collections import Counter
    from collections.abc import Iterator

    from keras_qa import locks, storage
    from keras_qa.answer import OK, Answer
    from keras_qa.console import note, progress_bar
    from keras_qa.data.examples import Example, examples_of
    from keras_qa.data.sources import locate, read_paragraphs
    from keras_qa.evaluation import predictions
    from keras_qa.inference.sources import find_voters, load_reader

    path = storage.Path(out)
    if path.suffix not in (predictions.LINES, predictions.TABLE, predictions.OFFICIAL):
        raise UserError(f"--out must end in .jsonl, .csv or .json, and {out} does not.")
    found = find_voters(models)
    source = locate(source)

    def examples() -> Iterator[Example]:
        """Read afresh for each use, so that memory stays flat and a broken file is found before the slow part."""
        return examples_of(read_paragraphs(source, blank_answers="unlabelled"))

    total, statuses = sum(1 for _ in examples()), Counter[str]()
    if path.suffix == predictions.OFFICIAL:
        predictions.require_distinct((question.id for question, _ in examples()), source)
    predictions.require_replaceable(path, (question.id for question, _ in examples()))

    def rows() -> Iterator[tuple[str, Answer]]:
        asked, named = itertools.tee(examples())
        answers = load_reader(found).ask_many((question.text, context) for question, context in asked)
        with progress_bar("predict") as show:
            for answer, (question, _) in zip(answers, named, strict=True):
                statuses[answer.status] += 1
                show(statuses.total() / total, f"{statuses.total():,} questions")
                yield question.id, answer

    with locks.locked_file(path):
        predictions.write_predictions(path, rows())
    note(f"Wrote {total:,} predictions to {out}")
    for status in statuses.keys() - {OK}:
        note(f"{statuses[status]:,} refused: {status}")


if __name__ == "__main__":
    application(predict)()
