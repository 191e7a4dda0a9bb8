"""Does more text mean more false answers? Asks the shipped model each question of its paragraph and of its article.

python -m benchmarks.articles DEV.json [QUESTIONS]
"""

import collections
import json
import random
import sys

from keras_qa import Documents, Reader
from keras_qa.data.sources import read_paragraphs
from keras_qa.evaluation.scores import score


def main(dev: str, count: str = "400") -> None:
    paragraphs, contexts = list(read_paragraphs(dev)), collections.defaultdict(list)
    for paragraph in paragraphs:
        contexts[paragraph.title].append(paragraph.context)
    articles = {title: "\n\n".join(parts) for title, parts in contexts.items()}
    documents = {title: Documents({title: text}) for title, text in articles.items()}
    asked = random.Random(0).sample([(q, p) for p in paragraphs for q in p.questions], int(count))

    reader = Reader.load()
    ways = {
        "paragraph": reader.ask_many((q.text, p.context) for q, p in asked),
        "article as a context": reader.ask_many((q.text, articles[p.title]) for q, p in asked),
        "article as a file": (reader.ask_documents(q.text, documents[p.title]) for q, p in asked),
    }
    for way, answers in ways.items():
        scores = score([question for question, _ in asked], [answer.answer for answer in answers])
        print(json.dumps({"read": way} | {key: round(scores[key], 1) for key in ("f1", "HasAns_f1", "NoAns_f1")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
