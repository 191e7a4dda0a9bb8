"""`python -m keras_qa.shrink`"""

from typing import Annotated

import typer

from keras_qa.command import application
from keras_qa.errors import UserError


def shrink(
    model: Annotated[str, typer.Option(help="A model folder.")],
    out: Annotated[str, typer.Option(help="The model folder to write.")],
) -> None:
    """Copy a model folder with 8-bit weights, at a quarter of the size. Its scores are left out: evaluate it again."""
    from keras_qa import storage
    from keras_qa.inference.folder import MODEL_FILE, save_folder
    from keras_qa.inference.quantization import quantize
    from keras_qa.inference.sources import find_trained

    source, folder = find_trained(model), storage.Path(out)
    if source.imported:
        raise UserError(f"{model} is another library's checkpoint. Only a model folder can be shrunk.")
    assert source.vocabulary and source.read_weights
    with storage.locked(folder):
        if (folder / MODEL_FILE).exists():
            raise UserError(f"{out} already holds a model. Choose another --out.")
        info = source.info.model_copy(update={"scores": {}})
        info = save_folder(folder, info, source.vocabulary, quantize(source.read_weights()))
    print(f"{folder / info.weights}: {(folder / info.weights).stat().length / 1e6:.1f} MB")


if __name__ == "__main__":
    application(shrink)()
