"""Beam's own options, checked before any work starts."""

from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from keras_qa.errors import UserError

LOCAL_RUNNER = "--runner=FnApiRunner"  # in this process; `DirectRunner` would try to download another runner


def beam_options(arguments: Sequence[str]) -> PipelineOptions:
    """Beam ignores what it does not know, which would hide a misspelt option of ours or a stray word."""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if not argument.startswith("--") and (not before.startswith("--") or "=" in before):
            raise UserError(f"Unexpected argument {argument!r}.")
    options = PipelineOptions([LOCAL_RUNNER, *arguments])
    unknown = options.get_all_options(retain_unknown_options=True).keys() - PipelineOptions([]).get_all_options().keys()
    if unknown:
        raise UserError(f"Neither keras-qa nor Beam has the option --{min(unknown)}.")
    try:
        beam.runners.create_runner(options.view_as(StandardOptions).runner)
    except (ValueError, ImportError) as error:
        raise UserError(f"Beam cannot use that --runner: {error}") from error
    return options
