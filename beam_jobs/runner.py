"""Runs the graph, and gathers its counters and summary into a manifest."""

import collections
import logging
import re

import apache_beam as beam

from beam_jobs.graph import build_graph
from beam_jobs.options import beam_options
from beam_jobs.plan import Plan, portable
from beam_jobs.summary import NAMESPACE, SUMMARY_FILE, Summary
from keras_qa import storage
from keras_qa.data.manifest import Manifest
from keras_qa.errors import UserError
from keras_qa.storage import Path

# How a mistake in a user's file comes back from another process or machine.
_WORKER_ERROR = re.compile(r"keras_qa\.[\w.]+: (.*?)(?: \[while running '.*)?$", re.MULTILINE)


def check_graph(plan: Plan, folder: Path) -> int:
    pipeline = _pipeline(plan, folder)
    steps = sum(not step.subtransforms for step in pipeline.to_runner_api().components.transforms.values())
    if plan.on_dataflow:  # which checks the graph and stops; other runners know no dry run
        pipeline.run()
    return steps


def run_graph(plan: Plan, folder: Path) -> Manifest:
    try:
        result = _finished(_pipeline(plan, folder))
    except Exception as error:
        if isinstance(error.__context__, UserError | OSError):  # Beam's copy adds the name of its step
            raise error.__context__ from None
        if found := _WORKER_ERROR.search(str(error)):
            raise UserError(found[1]) from error
        raise

    counters: collections.Counter[str] = collections.Counter()
    for counter in result.metrics().query(beam.metrics.MetricsFilter().with_namespace(NAMESPACE))["counters"]:
        counters[counter.key.metric.name] += counter.result
    summary = storage.read_document(folder / SUMMARY_FILE, Summary)
    (folder / SUMMARY_FILE).unlink()
    splits = {name: summary.splits[name] for name in ("train", "dev", "test") if name in summary.splits}
    return Manifest(
        identity=plan.identity,
        files=portable(plan.files),
        splits=splits,
        counters=dict(sorted(counters.items())),
        skipped=summary.skipped,
    )


def _finished(pipeline: beam.Pipeline) -> beam.runners.runner.PipelineResult:
    result = pipeline.run()
    try:
        result.wait_until_finish()
    except KeyboardInterrupt:  # a remote job would run on
        result.cancel()
        raise
    return result


def _pipeline(plan: Plan, folder: Path) -> beam.Pipeline:
    # Beam logs a traceback for each error before it raises it.
    logging.getLogger("apache_beam.runners.common").setLevel(logging.CRITICAL)
    try:
        pipeline = beam.Pipeline(options=beam_options(plan.beam_arguments))
    except ValueError as error:
        raise UserError(" ".join(str(error).split())) from error
    build_graph(pipeline, plan, str(folder))
    return pipeline
