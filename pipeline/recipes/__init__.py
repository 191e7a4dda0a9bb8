"""The bundled recipes, and how a command line changes one."""

from pathlib import Path
from typing import Any

from keras_qa import storage
from keras_qa.config.recipe import Recipe, read_recipe
from keras_qa.errors import UserError, suggestion

_FOLDER = Path(__file__).parent
BUNDLED = {path.relative_to(_FOLDER).with_suffix("").as_posix(): path for path in sorted(_FOLDER.rglob("[!_]*.toml"))}
SAMPLE = "sample"


def resolve(name: str | None, **options: Any) -> Recipe:
    """The named recipe with the given options in place of its own. With no recipe and no data, the sample's."""
    if name is None:
        if not options["train"] and (options["dev"] or options["test"]):
            raise UserError("--dev and --test need --train, or a recipe that names the training data.")
        recipe = Recipe() if options["train"] else read_recipe(BUNDLED[SAMPLE])
    elif storage.is_remote(name):
        recipe = read_recipe(storage.Path(name))
    elif Path(name).is_file() and Path(name).suffix.lower() != ".toml":
        raise UserError(f"{name} is not a recipe, which ends in .toml. To train on it, write --train {name}.")
    elif name in BUNDLED or Path(name).is_file():
        recipe = read_recipe(BUNDLED.get(name, Path(name)))
    else:
        raise UserError(f"{name} is neither a file nor a recipe ({', '.join(BUNDLED)}).{suggestion(name, BUNDLED)}")
    recipe = recipe.model_copy(update={key: value for key, value in options.items() if value})
    if not recipe.train:
        raise UserError(f"{name} names no training data. Add `train` to it, or give --train.")
    return recipe


def default_out(recipe: str | None, train: list[str] | None) -> str:
    """`runs/` and the name of the recipe or of the first training file."""
    return f"runs/{Path(recipe or (train[0] if train else SAMPLE)).name.partition('.')[0]}"
