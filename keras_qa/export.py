"""`keras-qa export`"""

from typing import Annotated

import typer

from keras_qa.command import Blanks, Voters, application
from keras_qa.errors import UserError


def export(
    out: Annotated[str, typer.Option(help="The folder of versions, as TF Serving's model base path.")],
    models: Voters = None,
    calibrate: Annotated[
        str | None, typer.Option(help="Labelled questions to fit threshold and confidence to.")
    ] = None,
    precision: Annotated[float | None, typer.Option(help="The share of given answers that must be exact.")] = None,
    blank_answers: Blanks = None,
) -> None:
    """Write a SavedModel that answers raw text, as the next version."""
    from keras_qa.data.sources import locate, read_labelled, source_digest
    from keras_qa.exporting.publish import Calibrating, publish
    from keras_qa.inference.sources import find_voters
    from keras_qa.storage import Path
    from keras_qa.training.run import run_of

    if precision is not None and not (calibrate and 0 < precision < 1):
        raise UserError("--precision takes a share between 0 and 1, such as 0.9, and needs --calibrate.")
    sources, calibrating = find_voters(models), None
    if calibrate:
        digest = source_digest(locate(calibrate))
        for source in sources:
            if (run := run_of(source)) and run.trained_on(digest):
                raise UserError(
                    f"{source.name} was trained on {calibrate}, and would come out too confident. "
                    "Give --calibrate other questions."
                )
        calibrating = Calibrating(read_labelled(calibrate, blank_answers), digest + (blank_answers or ""), precision)
    print(publish(sources, Path(out), calibrating))


if __name__ == "__main__":
    application(export)()
