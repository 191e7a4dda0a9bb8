"""Runs the graph, and gathers its counters and summary into a manifest."""

import collections
import logging
from collections.abc import Sequence

import apache_beam as beam

from beam_jobs.graph import build_graph
from beam_jobs.options import beam_options
from beam_jobs.plan import Plan
from beam_jobs.summary import NAMESPACE, SUMMARY_FILE, Summary
from keras_qa import storage
from keras_qa.data.manifest import Manifest
from keras_qa.errors import UserError
from keras_qa.storage import Path


def run_graph(plan: Plan, folder: Path, beam_arguments: Sequence[str]) -> Manifest:
    # Beam logs a traceback for each error before it raises it.
    logging.getLogger("apache_beam.runners.common").setLevel(logging.CRITICAL)
    pipeline = beam.Pipeline(options=beam_options(beam_arguments))
    build_graph(pipeline, plan, str(folder))
    try:
        result = pipeline.run()
        result.wait_until_finish()
    except (UserError, OSError, RuntimeError) as error:
        if isinstance(error.__context__, UserError | OSError):  # Beam's copy adds the name of its step
            raise error.__context__ from None
        raise

    counters: collections.Counter[str] = collections.Counter()
    for counter in result.metrics().query(beam.metrics.MetricsFilter().with_namespace(NAMESPACE))["counters"]:
        counters[counter.key.metric.name] += counter.result
    summary = storage.read_document(folder / SUMMARY_FILE, Summary)
    (folder / SUMMARY_FILE).unlink()
    splits = {name: summary.splits[name] for name in ("train", "dev", "test") if name in summary.splits}
    return Manifest(
        identity=plan.identity, splits=splits, counters=dict(sorted(counters.items())), skipped=summary.skipped
    )
