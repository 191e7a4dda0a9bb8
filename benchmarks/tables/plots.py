"""The plots of docs/results.md, as SVG."""

import io

import matplotlib
from matplotlib.figure import Figure

from benchmarks.tables.records import PUBLISHED, Records, processor

WIDTH = 7.5  # inches
COLUMNS = 3


def f1_against_latency(records: Records) -> str:
    """One colour for each processor, as times from two cannot be compared."""
    figure = Figure((WIDTH, 3.8), layout="constrained")
    axes, points = figure.subplots(), {}
    for name, record in records.items():
        point = record["latency_ms"], record["f1"]
        points.setdefault(processor(record.get("evaluation", record)), []).append(point)
        axes.annotate(name, point, (5, 3), textcoords="offset points")
    for machine, own in points.items():
        axes.plot(*zip(*own, strict=True), "o", label=f"timed on {machine}")
    axes.margins(0.2)
    axes.legend()
    axes.set(xlim=(0, None), xlabel="Median milliseconds for one question, in process", ylabel="Validation F1")
    return _svg(figure)


def learning_curves(records: Records) -> str:
    """A panel for each system with a published score, which is its dashed line."""
    curves = {name: r["curve"]["validation/F1"] for name, r in records.items() if name in PUBLISHED and "curve" in r}
    rows = -(-len(curves) // COLUMNS)
    figure = Figure((WIDTH, 0.4 + 1.9 * rows), layout="constrained")
    panels = list(figure.subplots(rows, COLUMNS, sharey=True, squeeze=False).flat)
    for name, curve in curves.items():
        axes = panels.pop(0)
        axes.plot([int(step) for step in curve], list(curve.values()), "o-")
        axes.axhline(PUBLISHED[name][1], color="grey", linestyle="--")
        axes.set(title=name, xlim=(0, None))
    for unused in panels:
        unused.remove()
    figure.supxlabel("Step")
    figure.supylabel("Validation F1")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):  # the same bytes each time
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
