"""The table of a sweep, with speed-up and efficiency."""

import csv
import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from halolab_tools.sweep.estimate import estimate_median
from halolab_tools.sweep.job import TIMED, Job, Repeats, dead_end, unfinished

Row = dict[str, Any]

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def telling_run(repeats: Repeats, queued: Collection[Job]) -> Job:
    """The run whose status is the point's: a dead end, a failure, one to come, or the first."""
    missing = sorted(unfinished(repeats), key=lambda job: job in queued)
    return dead_end(repeats) or [*missing, *repeats][0]


def row_of(repeats: Repeats, queued: Collection[Job]) -> Row:
    job = telling_run(repeats, queued)
    report = job.report()
    status = "queued" if job in queued and not job.finished() else job.status()
    row = {
        "series": job.point.series, "ranks": job.point.ranks, "threads": job.sweep.threads,
        **job.point.varied,
        "tiles": "x".join(map(str, report.get("tiles", []))), "mode": report.get("mode"),
        "status": status, "iterations": report.get("iterations"), "seconds": None,
        "speedup": None, "efficiency": None,
        "checksum": report.get("checksum"), "folder": repeats[0].folder.name,
        "samples": None, "seconds_low": None, "seconds_high": None, "noisy": None,
    }
    if status in TIMED:
        phases = [each.report()["seconds"] for each in repeats]
        time = estimate_median([each["setup"] + each["solve"] for each in phases])
        low, high = time.interval or (None, None)
        row.update(seconds=time.median, samples=len(repeats), seconds_low=low, seconds_high=high,
                   noisy=time.noisy)
    return row


def add_speedups(rows: Sequence[Row], scaling: str) -> None:
    """Compares each timed row with the one of its series that has the fewest ranks."""
    bases: dict[str, Row] = {}
    for row in sorted((row for row in rows if row["seconds"]), key=lambda row: int(row["ranks"])):
        base = bases.setdefault(row["series"], row)
        growth = row["ranks"] / base["ranks"]
        work = growth if scaling == "weak" else 1
        row["speedup"] = work * base["seconds"] / row["seconds"]
        row["efficiency"] = row["speedup"] / growth


def collect(points: Sequence[Repeats], queued: Collection[Job], scaling: str) -> list[Row]:
    rows = [row_of(repeats, queued) for repeats in points]
    add_speedups(rows, scaling)
    return rows


def inert(cell: object) -> object:
    """A spreadsheet runs text such as -x*y as a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and re.match(r"\s*[-+=@]", cell) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def write(rows: Sequence[Row], scaling: str, folder: Path) -> Path:
    """Writes the CSV, which it returns, and the same rows as JSON for halolab-plot."""
    report = {"format_version": 1, "command": "sweep", "scaling": scaling, "results": rows}
    (folder / "sweep.json").write_text(json.dumps(report, indent=2) + "\n")
    path = folder / "sweep.csv"
    with path.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file:
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        csv.writer(file).writerows(map(inert, line) for line in lines)
    return path


def figures(row: Row, interval_width: int) -> str:
    if row["speedup"] is None:
        return ""
    interval = "[{seconds_low:.4g}, {seconds_high:.4g}]" if row["seconds_low"] else ""
    return (f"{row['seconds']:9.4g}{'~' if row['noisy'] else ' '}"
            f"{interval.format_map(row):>{interval_width}}"
            f" {row['speedup']:8.2f}  {row['efficiency']:10.0%}")


def table(rows: Sequence[Row]) -> str:
    interval = f"{'95% interval':>23}" if any(row["seconds_low"] for row in rows) else ""
    heading = f"{'seconds':>9} {interval} {'speed-up':>8}  {'efficiency':>10}"
    lines = [f"{'ranks':>6}  {'tiles':<7}  {'status':<13}  {heading}  series"]
    lines += [f"{row['ranks']:6}  {row['tiles']:<7}  {row['status']:<13}"
              f"  {figures(row, len(interval)):<{len(heading)}}  {row['series']}".rstrip()
              for row in rows]
    if any(row["noisy"] for row in rows):
        lines.append("~: noisy; use an idle machine, and --repeats 6 or more.")
    if len({row["series"] for row in rows}) > 1:
        lines.append("Speed-up is within a series; compare series by their seconds.")
    return "\n".join(lines)
