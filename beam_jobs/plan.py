"""What one job reads, and how."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from keras_qa import storage
from keras_qa.config.recipe import Recipe
from keras_qa.config.settings import Settings, VocabularyConfig
from keras_qa.data import hub
from keras_qa.data.formats import tfds
from keras_qa.data.sources import expand, locate, source_digest
from keras_qa.errors import UserError
from keras_qa.inference.folder import ModelSource
from keras_qa.storage import Identity
from keras_qa.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Plan:
    files: Recipe
    vocabulary: Vocabulary | VocabularyConfig  # a model's own, or the rules for making one
    beam_arguments: Sequence[str] = ()
    on_dataflow: bool = False
    dry_run: bool = False
    identity: Identity = field(default_factory=dict)  # empty in a dry run

    @property
    def sources(self) -> dict[str, list[str]]:
        """By split; `dev` and `test` may be absent."""
        others = {"dev": self.files.dev, "test": self.files.test}
        return {"train": self.files.train} | {split: [source] for split, source in others.items() if source}

    @property
    def held_out(self) -> list[str]:
        """The splits to take out of the training files."""
        return [] if "dev" in self.sources else [split for split in ("dev", "test") if split not in self.sources]


def plan_job(model: ModelSource, settings: Settings, files: Recipe, beam_arguments: Sequence[str] = ()) -> Plan:
    """Finds and fingerprints the files, unless this is a dry run."""
    if files.dev_titles and not files.dev:
        raise UserError("dev_titles chooses articles of `dev`, and no `dev` is given.")
    if files.vectors and model.vocabulary:
        raise UserError(f"{model.name} has its own vocabulary and vectors, so it cannot use --vectors.")
    plan = Plan(files, model.vocabulary or settings.vocabulary, beam_arguments)
    if beam_arguments:  # Beam is slow to import
        from beam_jobs.options import beam_options, is_dry_run, on_dataflow

        options = beam_options(beam_arguments)
        plan = dataclasses.replace(plan, on_dataflow=on_dataflow(options), dry_run=is_dry_run(options))
    if plan.dry_run:
        return plan
    if plan.on_dataflow:
        require_remote(*files.train, files.dev, files.test, files.vectors)
    plan = dataclasses.replace(plan, files=_located(files))
    return dataclasses.replace(plan, identity=_identity(plan) | {"tokenizer": model.tokenizer_identity(settings)})


def require_remote(*names: str | None) -> None:
    for name in filter(None, names):
        if _is_local(name):
            raise UserError(f"Dataflow's workers cannot reach {name}, which is on this machine. Use a gs:// path.")


def portable(files: Recipe) -> Recipe:
    """The same files, named so that they are found from any folder."""

    def full(name: str | None) -> str | None:
        return os.path.abspath(name) if name and _is_local(name) else name

    named = {key: full(getattr(files, key)) for key in ("dev", "test", "vectors")}
    return files.model_copy(update={"train": list(map(full, files.train)), **named})


def _is_local(name: str) -> bool:
    return not (storage.is_remote(name) or name.startswith(tfds.PREFIX))


def _located(files: Recipe) -> Recipe:
    vectors = files.vectors
    return Recipe(
        train=[locate(source, tfds_split="train") for pattern in files.train for source in expand(pattern)],
        dev=files.dev and locate(files.dev),
        dev_titles=sorted(files.dev_titles),
        test=files.test and locate(files.test),
        vectors=vectors if not vectors or vectors.startswith(hub.PREFIX) else locate(vectors),
        blank_answers=files.blank_answers,
    )


def _identity(plan: Plan) -> Identity:
    digests = {split: [source_digest(source) for source in names] for split, names in plan.sources.items()}
    seen: dict[str, str] = {}
    for split, names in plan.sources.items():
        for name, digest in zip(names, digests[split], strict=True):
            if digest in seen:
                raise UserError(f"--{split} {name} is the same data as {seen[digest]}. Give each file once.")
            seen[digest] = f"--{split} {name}"
    choices = plan.files.model_dump(include={"dev_titles", "blank_answers"}, exclude_defaults=True)
    return {**digests, "vectors": plan.files.vectors and source_digest(plan.files.vectors), **choices}
