"""The table of a sweep, with speed-up and efficiency."""

import csv
import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from halolab_tools.sweep.job import Job

Row = dict[str, Any]

TIMED = ("converged", "roundoff", "completed")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def row_of(job: Job, queued: bool) -> Row:
    report = job.report()
    status = "queued" if queued and not report else job.status()
    seconds = report["seconds"]["setup"] + report["seconds"]["solve"] if status in TIMED else None
    return {
        "series": job.point.series, "ranks": job.point.ranks, "threads": job.sweep.threads,
        **job.point.varied,
        "tiles": "x".join(map(str, report.get("tiles", []))), "mode": report.get("mode"),
        "status": status, "iterations": report.get("iterations"), "seconds": seconds,
        "speedup": None, "efficiency": None,
        "checksum": report.get("checksum"), "folder": job.folder.name,
    }


def add_speedups(rows: Sequence[Row], scaling: str) -> None:
    """Compares each timed row with the one of its series that has the fewest ranks."""
    bases: dict[str, Row] = {}
    for row in sorted((row for row in rows if row["seconds"]), key=lambda row: int(row["ranks"])):
        base = bases.setdefault(row["series"], row)
        growth = row["ranks"] / base["ranks"]
        work = growth if scaling == "weak" else 1
        row["speedup"] = work * base["seconds"] / row["seconds"]
        row["efficiency"] = row["speedup"] / growth


def collect(jobs: Sequence[Job], queued: Collection[Job], scaling: str) -> list[Row]:
    rows = [row_of(job, job in queued) for job in jobs]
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


def table(rows: Sequence[Row]) -> str:
    lines = [f"{'ranks':>6}  {'tiles':<7}  {'status':<13}  {'seconds':>9}  {'speed-up':>8}"
             f"  {'efficiency':>10}  series"]
    for row in rows:
        figures = " " * 31 if row["speedup"] is None else (
            f"{row['seconds']:9.4g}  {row['speedup']:8.2f}  {row['efficiency']:10.0%}")
        lines.append(f"{row['ranks']:6}  {row['tiles']:<7}  {row['status']:<13}  {figures}"
                     f"  {row['series']}".rstrip())
    return "\n".join(lines)
