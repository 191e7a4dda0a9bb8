"""What a job read, repaired and skipped, in words."""

from keras_qa.console import counted
from keras_qa.data.manifest import Manifest

IDS_SHOWN = 5


def describe(manifest: Manifest) -> str:
    counters = manifest.counters
    skipped = sum(counters[f"skipped: {reason}"] for reason in manifest.skipped)
    read = counted(counters["read"], "question")
    lines = [f"Read {read}: {counters.get('repaired', 0):,} repaired, {skipped:,} skipped"]
    if chosen := counters.get("chosen"):
        lines.append(f"  {chosen:,} with no offset and several matches, placed nearest to the question's words")
    for reason, ids in manifest.skipped.items():
        lines.append(skipped_line(reason, counters[f"skipped: {reason}"], ids))
    for name, split in manifest.splits.items():
        lines.append(
            f"  {name}: {counted(split.questions, 'question')} ({split.unanswerable:,} unanswerable) "
            f"on {counted(split.paragraphs, 'paragraph')}"
        )
    if words := counters.get("training words"):
        lines.append(
            f"  vectors: for {counters['training words with a vector']:,} of {words:,} distinct training words"
        )
    return "\n".join(lines)


def skipped_line(reason: str, count: int, ids: list[str]) -> str:
    return f"  {count:,} skipped, {reason}: {', '.join(ids[:IDS_SHOWN])}{', ...' * (count > IDS_SHOWN)}"
