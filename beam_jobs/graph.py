"""The Beam graph. It reads everything on the workers, so the same graph runs locally and on Dataflow.

read -> align -> hold out -+-> shard ----------------> tokenize and write -> summary
                           +-> count words -> join vectors --^
"""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from beam_jobs import summary, vocabulary
from beam_jobs.holdout import HoldOut
from beam_jobs.plan import Plan
from beam_jobs.shards import WriteShards
from keras_qa.answer import BlankAnswers
from keras_qa.data.alignment import align, check_missing_answers
from keras_qa.data.sources import read_paragraphs
from keras_qa.text.vocabulary import Vocabulary

SKIPPED = "skipped"


def build_graph(pipeline: beam.Pipeline, plan: Plan, folder: str) -> None:
    sources = [(split, source) for split, names in plan.sources.items() for source in names]
    read = (
        pipeline
        | "Sources" >> beam.Create(sources)
        | "Read"
        >> beam.FlatMap(_read, plan.files.dev_titles, plan.files.blank_answers).with_outputs(SKIPPED, main="kept")
    )
    paragraphs = read.kept | HoldOut(plan.held_out) if plan.held_out else read.kept  # (split, paragraph)

    if isinstance(plan.vocabulary, Vocabulary):
        tokens = pipeline | "Model's vocabulary" >> beam.Create([plan.vocabulary])
    else:
        training = paragraphs | "Training set" >> beam.FlatMapTuple(lambda split, p: [p] if split == "train" else [])
        tokens = training | vocabulary.ChooseWords(plan.vocabulary, plan.files.vectors, folder)
    tokens = tokens | beam.Map(vocabulary.write_vocabulary, folder)

    _ = (
        (paragraphs | WriteShards(tokens, folder), read[SKIPPED])
        | beam.Flatten()
        | beam.CombineGlobally(summary.merge)
        | beam.Map(summary.write_summary, folder)
    )


def _read(item: tuple[str, str], dev_titles: list[str], blank_answers: BlankAnswers | None) -> Iterator[Any]:
    """Yields (split, paragraph) with true offsets, and a summary entry for each question that cannot be used."""
    (split, source), missing, answered = item, [], 0
    for paragraph in read_paragraphs(source, dev_titles if split == "dev" else (), blank_answers):
        aligned = [align(question, paragraph.context) for question in paragraph.questions]
        summary.count("read", len(aligned))
        summary.count("repaired", sum(entry.repaired for entry in aligned))
        summary.count("chosen", sum(entry.chosen for entry in aligned))
        answered += sum(bool(entry.question.answers) for entry in aligned)
        missing += [entry.question.id for entry in aligned if entry.lost_its_answer]
        for entry in aligned:
            if entry.skipped:
                yield beam.pvalue.TaggedOutput(SKIPPED, summary.skip(entry.skipped, entry.question.id, split))
        if kept := tuple(entry.question for entry in aligned if not entry.skipped):
            yield split, paragraph._replace(questions=kept)
    check_missing_answers(source, missing, answered)
