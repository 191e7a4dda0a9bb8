"""python -m benchmarks.latency DATA rewrites results/latency.json. DATA was prepared for `bidaf`, with GloVe.

The systems take turns on each question, so a slow moment of the machine costs them all alike.
"""

import json
import os
import statistics
import sys
import time

from benchmarks.tables.records import LATENCY, SYSTEMS, presets_of, read_records
from keras_qa.config.presets import PRESETS
from keras_qa.data.manifest import PreparedData
from keras_qa.inference.folder import ModelInfo, ModelSource
from keras_qa.inference.sources import find_model, load_reader
from keras_qa.provenance import this_machine
from keras_qa.runtime import start_tensorflow
from keras_qa.shipped import DEFAULT_MODEL
from keras_qa.storage import Path

QUESTIONS = 100


def stand_in(name: str, data: PreparedData) -> ModelSource:
    """No model's work depends on the values of its weights, so a preset gets random ones, or the shipped model's."""
    from keras_qa.models.base import build_model
    from keras_qa.models.weights import get_weights

    if name in (DEFAULT_MODEL, "minilm"):
        return find_model(DEFAULT_MODEL)
    settings = PRESETS[name].settings
    model = settings.model.model_copy(update={"vector_width": data.vectors().shape[1]})
    info = ModelInfo(settings=settings.model_copy(update={"model": model}))
    size = len(data.vocabulary.tokens)
    return ModelSource(name, info, data.vocabulary, lambda: get_weights(build_model(model, size)), trained=True)


def main(folder: str) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # on more cores, each family would need its own threads
    start_tensorflow()
    from keras_qa.data import records
    from keras_qa.data.examples import examples_of

    data = PreparedData.open(Path(folder))
    readers = {
        name: load_reader([stand_in(preset, data) for preset in presets_of(name, record)])
        for name, record in read_records(SYSTEMS).items()
    }
    examples = list(examples_of(records.read_records(data.shards("dev"))))
    times: dict[str, list[float]] = {name: [] for name in readers}
    for question, context in examples[:: max(len(examples) // QUESTIONS, 1)]:
        for name, reader in readers.items():
            reader.ask(question.text, context)  # builds this length's kernels, and brings the weights into the cache
            began = time.perf_counter()
            reader.ask(question.text, context)
            times[name].append(1000 * (time.perf_counter() - began))
    medians = {name: round(statistics.median(each), 1) for name, each in times.items()}
    LATENCY.write_text(json.dumps({"hardware": this_machine(), "milliseconds": medians}, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
