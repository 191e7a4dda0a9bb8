"""The tables of docs/performance.md."""

from benchmarks.tables.markdown import significant, table


def beside_peers(rows: list[dict]) -> str:
    def ratio(row: dict) -> str:
        return f"**{(row['ours'] / row['peer']) ** (1 if row['unit'].endswith('/s') else -1):.1f}x**"

    lines = ([row["work"], _figure(row), _figure(row, "peer"), ratio(row)] for row in rows if row["peer"])
    return table(["Work", "keras-qa", "Peer", "Ratio"], lines)


def alone(rows: list[dict]) -> str:
    return table(["Work", "keras-qa"], ([row["work"], _figure(row)] for row in rows if not row["peer"]))


def _figure(row: dict, whose: str = "ours") -> str:
    return f"{significant(row[whose], 3)} {row['unit']}"
