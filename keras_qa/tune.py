"""`keras-qa tune`"""

from typing import Annotated, Literal

import typer

from keras_qa.command import Data, Model, Set, application


def tune(
    model: Model,
    data: Data,
    out: Annotated[str, typer.Option(help="The folder for the trials and the winning recipe.")],
    trials: Annotated[int | None, typer.Option(min=1, help="[default: 12, or all of Hyperband's]")] = None,
    epochs: Annotated[float | None, typer.Option(help="Train each trial for this many passes over the data.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Train each trial for this long.")] = None,
    space: Annotated[str | None, typer.Option(help="A TOML file of settings to vary. [default: the family's]")] = None,
    algorithm: Literal["bayesian", "hyperband", "random"] = "bayesian",
    objective: Annotated[Literal["f1", "exact", "nll"], typer.Option(help="The validation score to rank by.")] = "f1",
    assignments: Set = None,
) -> None:
    """Search for better settings with KerasTuner, and write the best as a recipe. Run it again to resume."""
    from keras_qa.config.overrides import parse_changes
    from keras_qa.data.manifest import PreparedData
    from keras_qa.inference.sources import find_model
    from keras_qa.runtime import choose_threads
    from keras_qa.storage import Path
    from keras_qa.tuning import outcome
    from keras_qa.tuning.search import search
    from keras_qa.tuning.space import choose_space
    from keras_qa.tuning.study import Study

    source, fixed = find_model(model), parse_changes(assignments or [], epochs, minutes)
    choose_threads(source.info.settings.model.recurrent)
    varied = choose_space(source, fixed, space)
    study = Study(source, PreparedData.open(Path(data)), fixed, varied, algorithm, objective, Path(out))
    if tried := search(study, trials):
        tried = study.ranked(tried)
        print(outcome.table(study, tried))
        print(f"Train the best with: keras-qa run {outcome.write_recipe(study, tried[0])}")


if __name__ == "__main__":
    application(tune)()
