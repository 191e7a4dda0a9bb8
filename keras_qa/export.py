"""`keras-qa export`"""

from typing import Annotated

import typer

from keras_qa.command import Voters, application


def export(
    out: Annotated[str, typer.Option(help="The folder of versions, as TF Serving's model base path.")],
    models: Voters = None,
) -> None:
    """Write a SavedModel that answers raw text, as the next version."""
    from keras_qa.exporting.publish import publish
    from keras_qa.inference.sources import find_voters
    from keras_qa.storage import Path

    print(publish(find_voters(models), Path(out)))


if __name__ == "__main__":
    application(export)()
