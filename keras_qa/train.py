"""`keras-qa train`"""

from typing import Annotated

import typer

from keras_qa.command import Data, Epochs, Minutes, Model, Set, application


def train(
    model: Model,
    data: Data,
    out: Annotated[str, typer.Option(help="The model folder to write.")],
    epochs: Epochs = None,
    minutes: Minutes = None,
    assignments: Set = None,
    profile: Annotated[bool, typer.Option("--profile", help="Trace a few steps for TensorBoard.")] = False,
) -> None:
    """Train a model on prepared data. Run it again to resume. With TF_CONFIG, run it on every worker."""
    from keras_qa.config.overrides import parse_changes
    from keras_qa.data.manifest import PreparedData
    from keras_qa.evaluation.scores import stored_summary
    from keras_qa.inference.sources import find_model, training_settings
    from keras_qa.runtime import choose_threads
    from keras_qa.storage import Path
    from keras_qa.training.run import train_model

    source = find_model(model)
    settings = training_settings(
        source, parse_changes(assignments or [], epochs, minutes) + [("profile", True)] * profile
    )
    choose_threads(settings.model.recurrent)  # before a path in a bucket starts TensorFlow
    if info := train_model(source, settings, PreparedData.open(Path(data)), Path(out)):
        print(stored_summary(info.scores))


if __name__ == "__main__":
    application(train)()
