"""The plots of docs/results.md, as SVG."""

import io
import itertools

import matplotlib
from matplotlib.figure import Figure

from benchmarks.tables.records import PUBLISHED, Records, behind, best_first

WIDTH = 7.5  # inches
COLUMNS = 3


def f1_against_latency(records: Records, milliseconds: dict[str, float]) -> str:
    """The names stand in a column beside the plot, since the points crowd."""
    figure = Figure((WIDTH, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, marker in zip(best_first(records), itertools.cycle("os^D")):
        axes.plot(milliseconds[name], records[name]["f1"], marker, label=f"{name}, {milliseconds[name]:.0f} ms")
    figure.legend(loc="outside right upper", frameon=False)
    axes.grid(alpha=0.3)
    axes.set(xlim=(0, None), xlabel="Median milliseconds for one question, in process", ylabel="Validation F1")
    return _svg(figure)


def learning_curves(records: Records) -> str:
    """A panel for each system that is behind: its validation F1 under the published one, and its training loss."""
    curves = {name: r["curve"] for name, r in records.items() if behind(name, r) and "curve" in r}
    rows = max(-(-len(curves) // COLUMNS), 1)
    figure = Figure((WIDTH, 0.4 + 1.9 * rows), layout="constrained")
    panels = list(figure.subplots(rows, COLUMNS, sharey=True, squeeze=False).flat)
    for name, curve in curves.items():
        axes = panels.pop(0)
        axes.plot(*_points(curve["validation/F1"]), "o-", color="tab:blue")
        axes.axhline(PUBLISHED[name][1], color="tab:blue", linestyle="--")
        axes.twinx().plot(*_points(curve["train/loss"]), color="silver")
        axes.set(title=name, xlim=(0, None))
    for unused in panels:
        unused.remove()
    figure.supxlabel("Step. Blue, left: validation F1; dashed: the published F1. Grey, right: training loss.", size=10)
    return _svg(figure)


def _points(series: dict[str, float]) -> tuple[list[int], list[float]]:
    return [int(step) for step in series], list(series.values())


def _svg(figure: Figure) -> str:
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):  # the same bytes each time
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
