"""The rows of a sweep, collected from its reports, and the files that hold them."""

import csv
import json
import re
import statistics
from collections.abc import Collection, Sequence
from pathlib import Path

from halolab_tools.speedup import SHARES, Row, only_shares_out, with_speedups
from halolab_tools.sweep.estimate import estimate_median
from halolab_tools.sweep.job import TIMED, Job, Repeats, dead_end, unfinished

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def telling_run(repeats: Repeats, queued: Collection[Job]) -> Job:
    """The run whose status is the point's: a dead end, a failure, one to come, or the first."""
    missing = sorted(unfinished(repeats), key=lambda job: job in queued)
    return dead_end(repeats) or [*missing, *repeats][0]


def median_shares(reports: Sequence[Row]) -> Row:
    if not all("shares" in report for report in reports):
        return {}
    medians = {part: statistics.median(report["shares"][part] for report in reports)
               for part in SHARES}
    return {part: share / (sum(medians.values()) or 1) for part, share in medians.items()}


def times_of(reports: Sequence[Row]) -> Row:
    phases = [report["seconds"] for report in reports]
    # A workload's set-up is the stand-in's own, and says nothing of the user's code.
    timed = ["solve"] if reports[0].get("method") == "workload" else ["setup", "solve"]
    time = estimate_median([sum(each[phase] for phase in timed) for each in phases])
    low, high = time.interval or (None, None)
    solving, iterations = (statistics.median(each["solve"] for each in phases),
                           reports[0]["iterations"])
    return {"seconds": time.median, "samples": len(reports), "seconds_low": low,
            "seconds_high": high, "noisy": time.noisy,
            "seconds_per_iteration": solving / iterations if iterations else None,
            **median_shares(reports)}


def row_of(repeats: Repeats, queued: Collection[Job]) -> Row:
    job = telling_run(repeats, queued)
    report = job.report()
    status = "queued" if job in queued and not job.finished() else job.status()
    # A whole table `exchange` must not take the column of that share.
    varied = {f"{key}.*" if key in SHARES else key: value
              for key, value in job.point.varied.items()}
    row = {
        "series": job.point.series, "ranks": job.point.ranks, "threads": job.point.threads,
        **varied,
        "tiles": "x".join(map(str, report.get("tiles", []))), "mode": report.get("mode"),
        "status": status, "iterations": report.get("iterations"), "seconds": None,
        "speedup": None, "efficiency": None,
        "checksum": report.get("checksum"), "folder": repeats[0].folder.name,
        "samples": None, "seconds_low": None, "seconds_high": None, "noisy": None,
        "method": report.get("method"), "cells": "x".join(map(str, report.get("cells", []))),
        "nodes": len({rank["host"] for rank in report.get("placement", [])}) or None,
        "seconds_per_iteration": None, **dict.fromkeys(SHARES),
    }
    return row | times_of([each.report() for each in repeats]) if status in TIMED else row


def collect(points: Sequence[Repeats], queued: Collection[Job], weak: bool) -> list[Row]:
    return with_speedups([row_of(repeats, queued) for repeats in points], weak)


def runs_with_other_bits(jobs: Sequence[Job]) -> tuple[Job, Job] | None:
    """Two runs that differ only in how they shared out the work, and yet in their checksums."""
    firsts: dict[str, Job] = {}
    for job in jobs:
        if job.finished() and job.status() in TIMED:
            work = sorted((key, value) for key, value in job.point.settings.items()
                          if not only_shares_out(key))
            first = firsts.setdefault(repr(work), job)
            if first.report()["checksum"] != job.report()["checksum"]:
                return first, job
    return None


def lacks_threads(job: Job) -> bool:
    return any(len(rank["thread_cpus"]) < job.point.threads
               for rank in job.report().get("placement", []))


def inert(cell: object) -> object:
    """A spreadsheet runs text such as -x*y as a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and re.match(r"\s*[-+=@]", cell) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def write(rows: Sequence[Row], predictions: Sequence[Row], scaling: str, folder: Path) -> Path:
    """Writes the CSV, which it returns, and the same rows as JSON for halolab-plot."""
    report = {"format_version": 1, "command": "sweep", "scaling": scaling, "results": rows,
              "predictions": predictions}
    (folder / "sweep.json").write_text(json.dumps(report, indent=2) + "\n")
    path = folder / "sweep.csv"
    with path.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file:
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        csv.writer(file).writerows(map(inert, line) for line in lines)
    return path
