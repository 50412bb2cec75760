"""The rows of a sweep as text."""

from collections.abc import Sequence

from halolab_tools.speedup import SHARES, Row, baseline_text

LEFT_ALIGNED = ("cells", "tiles", "status", "series")


def entries_of(row: Row) -> dict[str, str]:
    """By the headings of their columns."""
    def shown(key: str, style: str = "") -> str:
        return "" if row[key] is None else format(row[key], style)

    interval = "[{seconds_low:.4g}, {seconds_high:.4g}]" if row["seconds_low"] else ""
    plain = ("ranks", "threads", "nodes", "cells", "tiles", "status")
    return {**{key: shown(key) for key in plain},
            "seconds": shown("seconds", ".4g") + ("~" if row["noisy"] else " "),
            "95% interval": interval.format_map(row),
            "speed-up": shown("speedup", ".2f"), "efficiency": shown("efficiency", ".0%"),
            **{part: shown(part, ".0%") for part in SHARES}, "series": row["series"]}


def table(rows: Sequence[Row], weak: bool) -> str:
    entries = list(map(entries_of, rows))
    columns = []
    for heading in entries[0]:
        column = [each[heading] for each in entries]
        if "".join(column).strip() and (heading != "threads" or set(column) != {"1"}):
            width = max(map(len, [heading, *column]))
            align = str.ljust if heading in LEFT_ALIGNED else str.rjust
            columns.append([align(text, width) for text in (heading, *column)])
    lines = ["  ".join(line).rstrip() for line in zip(*columns)]
    if any(row["seconds"] for row in rows):
        lines.append(f"Speed-up is against {baseline_text(rows, weak)}.")
    if len({row["mode"] for row in rows if row["method"] == "direct"}) > 1:
        lines.append("The direct solve needs halos only to check its answer, so its modes hardly "
                     "differ; to compare them, use solver.method=multigrid.")
    if any(row["noisy"] for row in rows):
        lines.append("~: noisy; use an idle machine, and --repeats 6 or more.")
    return "\n".join(lines)
