"""python -m benchmarks.tables rewrites the docs' tables, and their plot, from the files in results/."""

import json
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from keras_qa.shipped import DEFAULT_MODEL

RESULTS, DOCS = Path(__file__).parent / "results", Path(__file__).parents[1] / "docs"
PUBLISHED = {  # EM and F1
    "bidaf": (58.6, 61.8),
    "bidaf-char": (63.3, 66.7),
    "bidaf-gru": (57.2, 60.8),
    "bidaf-gru-char": (61.1, 64.3),
    "bidaf-self-attention": (60.0, 63.0),
    "coattention": (58.1, 61.4),
    "dcn": (57.3, 58.7),
    "qanet": (64.8, 68.5),
    "qanet-lite": (64.8, 68.3),
    "qanet-xtra-att": (65.3, 68.6),
    "qanet-xl": (61.8, 64.9),
    "insemble": (63.6, 66.6),
    "vote": (66.9, 70.5),
}


def main() -> None:
    rows = [row for stage in json.loads((RESULTS / "speed.json").read_text()).values() for row in stage["rows"]]
    files = {name: RESULTS / f"{name}.json" for name in (DEFAULT_MODEL, "minilm", *PUBLISHED)}
    results = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    fill("performance.md", "peers", beside_peers([row for row in rows if row["peer"]]))
    fill(
        "performance.md", "alone", table(["Work", "keras-qa"], ([r["work"], figure(r)] for r in rows if not r["peer"]))
    )
    fill("results.md", "scores", scores(results))
    plot(results)


def beside_peers(rows: list[dict]) -> str:
    def ratio(row: dict) -> str:
        return f"**{(row['ours'] / row['peer']) ** (1 if row['unit'].endswith('/s') else -1):.1f}x**"

    lines = ([row["work"], figure(row), figure(row, "peer"), ratio(row)] for row in rows)
    return table(["Work", "keras-qa", "Peer", "Ratio"], lines)


def figure(row: dict, whose: str = "ours") -> str:
    return f"{float(f'{row[whose]:.3g}'):,g} {row['unit']}"


def scores(results: dict[str, dict]) -> str:
    def line(name: str) -> list[str]:
        published = "{} / {}".format(*PUBLISHED[name]) if name in PUBLISHED else ""
        if not (result := results.get(name)):
            return [f"`{name}`", published, "not yet trained", *[""] * 6]
        behind = " (behind)" * (name in PUBLISHED and result["f1"] < PUBLISHED[name][1])
        ours = f"[{result['exact']:.1f} / {result['f1']:.1f}](../benchmarks/results/{name}.json){behind}"
        measured = [f"{result[key]:.1f}" for key in ("f1_untuned", "HasAns_f1", "avna")] + [f"{result['nll']:.2f}"]
        seconds = result.get("training_seconds")
        costs = [f"{seconds / 60:.0f}", f"{result['questions_seen']:,}"] if seconds else ["", ""]
        return [f"`{name}`", published, ours, *measured, *costs]

    headings = "Model", "Published EM / F1", "Ours", "F1 at threshold 0", "F1, answerable", "AvNA", "NLL"
    return table([*headings, "Minutes", "Questions seen"], map(line, results | PUBLISHED))


def plot(results: dict[str, dict]) -> None:
    matplotlib.rcParams.update({"svg.hashsalt": "", "svg.fonttype": "none"})  # the same bytes each time
    axes = Figure((6.5, 3.5), layout="constrained").subplots()
    for name, result in results.items():
        axes.plot(*(point := (result["latency_ms"], result["f1"])), "o", color="tab:blue")
        axes.annotate(name, point, (5, 3), textcoords="offset points")
    axes.margins(0.2)
    axes.set(xlim=(0, None), xlabel="Median milliseconds for one question, in process", ylabel="Validation F1")
    axes.figure.savefig(DOCS / "f1-latency.svg", metadata={"Date": None, "Creator": None})


def table(headings: list[str], lines: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, ["---"] * len(headings), *lines))


def fill(page: str, name: str, content: str) -> None:
    before, rest = (DOCS / page).read_text().split(opening := f"<!-- {name} -->")
    (DOCS / page).write_text(f"{before}{opening}\n\n{content}\n{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    main()
