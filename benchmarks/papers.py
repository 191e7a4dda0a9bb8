"""The shipped model on long documents, read whole as `evaluate` does, and through a shortlist as `ask FILE` does.

python -m benchmarks.papers QUESTIONS.json [EVERY [FIRST]]
"""

import json
import sys
import time

from keras_qa import Documents, Reader
from keras_qa.data.sources import read_labelled
from keras_qa.evaluation.scores import score


def main(source: str, every: str = "1", first: str = "0") -> None:
    examples, reader = read_labelled(source)[int(first) :: int(every)], Reader.load()
    documents = {context: Documents({"paper": context}) for context in {context for _, context in examples}}
    ways = {
        "whole": reader.ask_many((question.text, context) for question, context in examples),
        "as a file": (reader.ask_documents(question.text, documents[context]) for question, context in examples),
    }
    for way, answers in ways.items():
        began = time.monotonic()
        scores = score([question for question, _ in examples], [answer.answer for answer in answers])
        figures = {key: round(scores[key], 2) for key in ("total", "exact", "f1", "avna")}
        print(json.dumps({"read": way, "seconds": round(time.monotonic() - began)} | figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
