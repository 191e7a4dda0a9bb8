"""Reads `tfds:squad/v2.0:SPLIT` through tensorflow-datasets, which downloads it once."""

import collections
import contextlib
import sys
from collections.abc import Iterator

from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.errors import UserError

PREFIX = "tfds:"
DATASETS = ("squad/v1.1", "squad/v2.0")
SPLITS = ("train", "validation")


def with_split(source: str, default: str) -> str:
    """Checks a source's name, and spells out its split."""
    name, _, split = source.removeprefix(PREFIX).partition(":")
    if name not in DATASETS or (split or default) not in SPLITS:
        raise UserError(f"Cannot read {source}. Use tfds:squad/v2.0 or tfds:squad/v1.1, then :train or :validation.")
    return f"{PREFIX}{name}:{split or default}"


def read_tfds(source: str) -> Iterator[Paragraph]:
    import tensorflow_datasets as tfds

    _, name, split = source.split(":")
    with contextlib.redirect_stdout(sys.stderr):
        builder = tfds.builder(name, try_gcs=False)
        try:
            builder.download_and_prepare(download_config=tfds.download.DownloadConfig(try_download_gcs=False))
        except (OSError, tfds.download.DownloadError) as error:
            raise UserError(f"Could not download {source}. Name a SQuAD JSON file instead. ({error})") from error

    # TFDS has a row for each question, in shuffled order.
    paragraphs = collections.defaultdict(list)
    for row in tfds.as_numpy(builder.as_dataset(split=split)):
        golds = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
        answers = tuple(Gold(text.decode(), int(start)) for text, start in golds)
        question = Question(row["id"].decode(), row["question"].decode(), answers)
        paragraphs[row["title"].decode(), row["context"].decode()].append(question)
    for (title, context), questions in sorted(paragraphs.items()):
        yield Paragraph(title, context, tuple(sorted(questions)))
