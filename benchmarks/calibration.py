"""Do a model's threshold and confidence hold on unseen articles? Fits them on half the articles and scores the rest.

python -m benchmarks.calibration DEV.json [MODEL]
"""

import json
import sys

from keras_qa.runtime import start_tensorflow


def main(dev: str, *model: str) -> None:
    start_tensorflow()
    from keras_qa import Reader
    from keras_qa.data.examples import examples_of
    from keras_qa.data.sources import read_paragraphs
    from keras_qa.evaluation.assessment import assess_with_progress
    from keras_qa.inference.calibration import Calibration

    reader, titles = Reader.load(*model), sorted({paragraph.title for paragraph in read_paragraphs(dev)})
    halves = [assess_with_progress(reader, list(examples_of(read_paragraphs(dev, titles[n::2])))) for n in range(2)]
    for fitted, unseen in (halves, halves[::-1]):
        calibration = fitted.calibrate(Calibration())
        scores = unseen.scores(calibration)
        print(json.dumps({"threshold": calibration.threshold} | {key: scores[key] for key in ("total", "f1", "ece")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
