"""What the job's workers report back."""

from collections.abc import Iterable

import apache_beam as beam
from pydantic import BaseModel

from keras_qa import storage
from keras_qa.data.examples import to_utf8
from keras_qa.data.manifest import Split

NAMESPACE = "keras_qa"
SUMMARY_FILE = "summary.json"
IDS_KEPT = 1_000  # for each reason; the counters count them all


class Summary(BaseModel):
    splits: dict[str, Split] = {}
    skipped: dict[str, list[str]] = {}


def count(name: str, amount: int = 1) -> None:
    beam.metrics.Metrics.counter(NAMESPACE, name).inc(amount)


def skip(reason: str, question_id: str, split: str) -> Summary:
    """Counts a skipped question, and returns its entry for the summary."""
    if split != "train":  # the scores then cover fewer questions than the file has
        reason = f"{reason} ({split})"
    count(f"skipped: {reason}")
    return Summary(skipped={reason: [to_utf8(question_id).decode(errors="replace")]})


def merge(summaries: Iterable[Summary]) -> Summary:
    total = Summary()
    for summary in summaries:
        for name, split in summary.splits.items():
            total.splits[name] = total.splits.get(name, Split()) + split
        for reason, ids in summary.skipped.items():
            total.skipped.setdefault(reason, []).extend(ids)
    total.skipped = {
        reason: sorted(ids, key=lambda name: (len(name), name))[:IDS_KEPT]
        for reason, ids in sorted(total.skipped.items())
    }
    return total


def write_summary(summary: Summary, folder: str) -> None:
    storage.write_document(storage.Path(folder) / SUMMARY_FILE, summary)
