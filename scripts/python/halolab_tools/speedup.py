"""Speed-up and efficiency of a sweep's rows, for its table and its picture alike."""

from collections.abc import Sequence
from typing import Any

Row = dict[str, Any]

SHARES = ("compute", "exchange", "reduce")


def only_shares_out(key: str) -> bool:
    """Whether an input key changes nothing but how ranks share the work, and so no bit of it."""
    return key.partition(".")[0] in ("decomposition", "exchange")


def problem_of(row: Row) -> str:
    """Its varied values, less those that are only other ways to the same answer."""
    # A varied key has a dot, unless its value is a whole table.
    varied = [key for key, value in row.items() if "." in key or str(value).startswith("{")]
    return repr([row[key] for key in varied if not only_shares_out(key) and key != "solver.method"])


def cores_of(row: Row) -> int:
    return int(row["ranks"] * row["threads"])


def seconds_a_grid(row: Row, weak: bool) -> float:
    return float(row["seconds"] / (row["ranks"] if weak else 1))


def baselines(rows: Sequence[Row], weak: bool) -> dict[str, Row]:
    """Each problem's fastest point on the fewest cores. A series' own first point would flatter it
    for starting slowly."""
    found: dict[str, Row] = {}
    timed = (row for row in rows if row["seconds"])
    for row in sorted(timed, key=lambda row: (cores_of(row), seconds_a_grid(row, weak))):
        found.setdefault(problem_of(row), row)
    return found


def with_speedups(rows: Sequence[Row], weak: bool) -> list[Row]:
    bases = baselines(rows, weak)

    def measured(row: Row) -> Row:
        base = bases[problem_of(row)]
        speedup = seconds_a_grid(base, weak) / seconds_a_grid(row, weak)
        return {**row, "speedup": speedup, "efficiency": speedup * cores_of(base) / cores_of(row)}

    return [measured(row) if row["seconds"] else row for row in rows]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ranks_text(row: Row) -> str:
    threads = f" of {row['threads']} threads" if row["threads"] > 1 else ""
    return counted(row["ranks"], "rank") + threads


def baseline_text(rows: Sequence[Row], weak: bool) -> str:
    """What the timed rows are measured against, as in "2 ranks, exchange.mode=shared"."""
    base, *others = baselines(rows, weak).values()
    if others:
        return "each problem's fastest point on its fewest cores"
    return ", ".join(filter(None, [ranks_text(base), base["series"]]))
