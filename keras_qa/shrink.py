"""`python -m keras_qa.shrink`"""

import dataclasses
from typing import Annotated

import typer

from keras_qa.command import Blanks, application
from keras_qa.console import note
from keras_qa.errors import UserError


def shrink(
    model: Annotated[str, typer.Option(help="A model folder.")],
    dev: Annotated[str, typer.Option(help="Validation questions, to calibrate and score the copy.")],
    out: Annotated[str, typer.Option(help="The model folder to write.")],
    blank_answers: Blanks = None,
    window: Annotated[int | None, typer.Option(help="Read this many tokens at once, overlapping by a third.")] = None,
) -> None:
    """Copy a model folder with 8-bit weights, at a quarter of the size."""
    from keras_qa import locks, storage
    from keras_qa.config.overrides import override
    from keras_qa.data.manifest import refuse_data_folder
    from keras_qa.data.sources import locate, read_labelled, source_digest
    from keras_qa.evaluation.scores import stored_summary
    from keras_qa.inference.folder import MODEL_FILE, read_info, save_folder, weights_name
    from keras_qa.inference.quantization import dequantize, quantize
    from keras_qa.inference.sources import find_trained, load_reader

    source, folder, examples = find_trained(model), storage.Path(out), read_labelled(dev, blank_answers)
    if source.imported:
        raise UserError(f"{model} is another library's checkpoint. Only a model folder can be shrunk.")
    if window is not None:
        settings = override(source.info.settings, [("size", window), ("overlap", window // 3)])
        source = dataclasses.replace(source, info=source.info.model_copy(update={"settings": settings}))
    assert source.vocabulary and source.read_weights
    refuse_data_folder(folder)
    weights, digest = quantize(source.read_weights()), source_digest(locate(dev))
    with locks.locked(folder):
        if (folder / MODEL_FILE).exists():
            there = read_info(folder)
            if (there.calibrated_on, there.weights, there.settings) != (
                digest,
                weights_name(weights),
                source.info.settings,
            ):
                raise UserError(f"{out} already holds another model. Choose another --out.")
            note(f"{out} is already this copy.")
            return
        reader = load_reader([dataclasses.replace(source, read_weights=lambda: dequantize(weights))])
        from keras_qa.evaluation.assessment import assess_with_progress

        assessment = assess_with_progress(reader, examples)
        calibration = assessment.calibrate(reader.calibration)
        changes = {
            "calibration": calibration,
            "calibrated_on": digest,
            "scores": assessment.validation_scores(calibration),
        }
        info = save_folder(folder, source.info.model_copy(update=changes), source.vocabulary, weights)
    print(f"{folder / info.weights}: {(folder / info.weights).stat().length / 1e6:.1f} MB")
    print(stored_summary(info.scores))


if __name__ == "__main__":
    application(shrink)()
