"""Beam's own options, checked before any work starts."""

import re
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions, SetupOptions

from keras_qa.errors import UserError

LOCAL_RUNNER = "--runner=FnApiRunner"  # in this process; `DirectRunner` would try to download another runner
WORKER_CODE = "sdk_container_image", "setup_file", "extra_packages", "requirements_file"


def beam_options(arguments: Sequence[str]) -> PipelineOptions:
    """Beam ignores what it does not know, which would hide a misspelt option of ours or a stray word."""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if not argument.startswith("--") and (not before.startswith("--") or "=" in before):
            raise UserError(f"Unexpected argument {argument!r}.")
    options = PipelineOptions([LOCAL_RUNNER, *(f"{a}=True" if a == "--dry_run" else a for a in arguments)])
    given = options.get_all_options(retain_unknown_options=True)
    if unknown := given.keys() - PipelineOptions([]).get_all_options().keys():
        raise UserError(f"Neither keras-qa nor Beam has the option --{min(unknown)}.")
    try:
        beam.runners.create_runner(given["runner"])
    except (ValueError, ImportError) as error:
        raise UserError(f"Beam cannot use that --runner: {error}") from error
    if on_dataflow(options):
        _complete_for_dataflow(options)
    return options


def on_dataflow(options: PipelineOptions) -> bool:
    return "dataflow" in options.get_all_options()["runner"].lower()


def is_dry_run(options: PipelineOptions) -> bool:
    return bool(options.get_all_options()["dry_run"])


def _complete_for_dataflow(options: PipelineOptions) -> None:
    """Without these, Beam goes looking for them in the cloud, even in a dry run."""
    given = options.get_all_options()
    for name in ("project", "region", "temp_location"):
        if not given[name]:
            raise UserError(f"Dataflow needs --{name}.")
    if not re.fullmatch(r"gs://[^/]+/.+", given["temp_location"]):
        raise UserError("Dataflow needs a --temp_location such as gs://bucket/temp.")
    if given["dry_run"]:
        options.view_as(GoogleCloudOptions).no_auth = True
    elif not any(given[name] for name in WORKER_CODE):
        raise UserError("Dataflow's workers need keras-qa. Build beam_jobs/Dockerfile and give --sdk_container_image.")
    if given["sdk_container_image"]:
        options.view_as(SetupOptions).sdk_location = "container"
