"""Runs a job in a scratch folder, and publishes what it wrote."""

from beam_jobs.plan import Plan, require_remote
from keras_qa import locks, storage
from keras_qa.console import note
from keras_qa.data.manifest import MANIFEST_FILE, Manifest, PreparedData
from keras_qa.errors import UserError
from keras_qa.inference.folder import MODEL_FILE
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path


def check_job(plan: Plan, out: Path) -> int:
    """A dry run: builds the graph, touches no storage, and returns the number of steps."""
    start_tensorflow()
    from beam_jobs.runner import check_graph

    return check_graph(plan, out)


def run_job(plan: Plan, out: Path) -> PreparedData:
    if plan.on_dataflow:
        require_remote(str(out))
    with locks.locked(out):
        if (out / MANIFEST_FILE).exists():
            data = PreparedData.open(out)
            if changed := storage.differences(data.manifest.identity, plan.identity):
                raise UserError(f"{out} holds other data: {'; '.join(changed)}. Choose another --out, or delete it.")
            note(f"{out} is already prepared from these files.")
            return data
        if (out / MODEL_FILE).exists():
            raise UserError(f"{out} holds a model. Choose another --out.")

        note(f"Preparing {out}")
        start_tensorflow()
        from beam_jobs.runner import run_graph

        with storage.scratch(out) as draft:
            manifest = run_graph(plan, draft)
            _check_splits(manifest, plan)
            for file in draft.iterdir():
                file.replace(out / file.name)
        storage.write_document(out / MANIFEST_FILE, manifest)
        return PreparedData(out, manifest)


def _check_splits(manifest: Manifest, plan: Plan) -> None:
    reasons = "".join(f" Skipped, {reason}: {', '.join(ids[:3])}." for reason, ids in manifest.skipped.items())
    for split in dict.fromkeys(["train", "dev", *plan.sources]):
        if split in manifest.splits:
            continue
        names = ", ".join(plan.sources.get(split, plan.sources["train"]))
        if plan.held_out and manifest.splits and split in ("train", "dev"):
            raise UserError(
                f"{names} has too few usable paragraphs to split off validation data, which takes two or more. "
                f"Give --dev.{reasons}"
            )
        raise UserError(f"{names} has no usable question.{reasons}")
