"""Plans a job, runs it in a scratch folder, and publishes what it wrote."""

from collections.abc import Sequence

from beam_jobs.plan import Plan
from keras_qa import storage
from keras_qa.config.recipe import Recipe
from keras_qa.config.settings import Settings
from keras_qa.console import note
from keras_qa.data import hub
from keras_qa.data.manifest import MANIFEST_FILE, Manifest, PreparedData
from keras_qa.data.sources import expand, locate, source_digest
from keras_qa.errors import UserError
from keras_qa.inference.folder import MODEL_FILE, ModelSource
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Path


def plan_job(model: ModelSource, settings: Settings, files: Recipe) -> Plan:
    vectors, titles = files.vectors, sorted(files.dev_titles)
    if titles and not files.dev:
        raise UserError("dev_titles chooses articles of `dev`, and no `dev` is given.")
    sources = {"train": [locate(source, tfds_split="train") for pattern in files.train for source in expand(pattern)]}
    sources |= {split: [locate(source)] for split, source in (("dev", files.dev), ("test", files.test)) if source}
    digests = {split: [source_digest(source) for source in names] for split, names in sources.items()}
    seen: dict[str, str] = {}
    for split, names in sources.items():
        for name, digest in zip(names, digests[split], strict=True):
            if digest in seen:
                raise UserError(f"--{split} {name} is the same data as {seen[digest]}. Give each file once.")
            seen[digest] = f"--{split} {name}"

    if vectors and model.vocabulary:
        raise UserError(f"{model.name} has its own vocabulary and vectors, so it cannot use --vectors.")
    if vectors:
        vectors = str(hub.download(vectors)) if vectors.startswith(hub.PREFIX) else locate(vectors)
    identity: storage.Identity = digests | {
        "vectors": vectors and source_digest(vectors),
        "tokenizer": model.tokenizer_identity(settings),
    }
    identity |= {key: value for key, value in (("dev_titles", titles), ("blank_answers", files.blank_answers)) if value}
    return Plan(sources, vectors, model.vocabulary or settings.vocabulary, identity, tuple(titles), files.blank_answers)


def run_job(plan: Plan, out: Path, beam_arguments: Sequence[str] = ()) -> PreparedData:
    if beam_arguments:  # even a job that has nothing to do reports a misspelt option
        from beam_jobs.options import beam_options

        beam_options(beam_arguments)
    with storage.locked(out):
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
            manifest = run_graph(plan, draft, beam_arguments)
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
            raise UserError(f"{names} has too few usable paragraphs to split off validation data. Give --dev.{reasons}")
        raise UserError(f"{names} has no usable question.{reasons}")
