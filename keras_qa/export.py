"""`keras-qa export`"""

from typing import Annotated

import typer

from keras_qa.command import TrainedModel, application


def export(
    model: TrainedModel,
    out: Annotated[str, typer.Option(help="The folder of versions, as TF Serving's model base path.")],
) -> None:
    """Write a SavedModel that answers raw text, as the next version."""
    from keras_qa.exporting.publish import publish
    from keras_qa.inference.sources import find_trained
    from keras_qa.storage import Path

    print(publish(find_trained(model), Path(out)))


if __name__ == "__main__":
    application(export)()
