"""The sides that time exchanges, and that hold `plan` against `compare`."""

import json
import os
import re
from pathlib import Path
from typing import Any

from halolab_tools.benchmark.commands import ROOT, Failed, Unavailable, run
from halolab_tools.benchmark.launch import Launch, row_of, set_flags
from halolab_tools.benchmark.problems import Settings
from halolab_tools.benchmark.sides import FIXED_COUNT, Sample, Sides

BENCHMARK = ROOT / "inputs/benchmark.toml"
# Cells of a row, by its size.
EDGES = {"128 B": 16, "1 KiB": 128, "8 KiB": 1024, "128 KiB": 16_384, "1 MiB": 131_072}
QUICK_EDGES = ["128 B", "8 KiB"]


def bench(sides: Sides, benchmark: str, quick: bool, hosts: int = 1) -> Any:
    return launch_on(sides, hosts).report("bench", benchmark, *(["--quick"] if quick else []))


def rows(sides: Sides, quick: bool) -> Sample:
    report = bench(sides, "exchange", quick)
    sample = {"tracing, %": 100 * report["idle_tracing_share"]}
    for size in QUICK_EDGES if quick else EDGES:
        for mode, packing in {"nonblocking": "auto", "shared": "auto", "bare": "none"}.items():
            row = row_of(report, mode=mode, packing=packing, direction="rows", halo=1,
                         edge=EDGES[size])
            sample[f"{mode} {size}, us"] = 1e6 * row["seconds"]["median"]
    return sample


def textbook(sides: Sides, cells: int) -> Sample:
    """All three do the same sweeps, and must end with the same residual."""
    sweeps = 96
    launch = sides.launch("ranks")
    program = launch.program.with_name("halolab-textbook")
    if not program.exists():
        raise Unavailable(f"there is no {program}")
    printed = run([*launch.launcher, program, cells, cells, sweeps, "nonblocking"], launch.env)
    seconds, residual = map(float, re.findall(r"\d+\.\S+", printed))
    sample = {"textbook, s": seconds}
    for halo in 1, "auto":
        report = launch.solve(cells, "jacobi", {
            **FIXED_COUNT, "solver.omega": 1, "solver.max_iterations": sweeps,
            "decomposition.halo": halo})
        if not abs(report["residual"]["max"] / residual - 1) <= 1e-6:
            raise Failed(f"the textbook's residual is {residual}, and halolab's is not")
        sample[f"halo {halo}, s"] = report["seconds"]["solve"]
    return sample


def case_flags(cells: int, settings: Settings) -> list[str | Path]:
    return [BENCHMARK, *set_flags({"grid.cells": [cells, cells], **settings})]


def overlap(sides: Sides, cells: int, settings: Settings, latency: float = 0) -> Sample:
    report = sides.launch("ranks").report(
        "compare", *case_flags(cells, settings), "--modes", "nonblocking,overlap",
        "--latency", latency)
    return {"over nonblocking": row_of(report, mode="overlap")["ratio"]}


def launch_on(sides: Sides, hosts: int) -> Launch:
    if hosts == 1:
        return sides.launch("ranks")
    if os.geteuid() != 0:
        raise Unavailable("only root can make two hosts")
    mpiexec = " ".join(map(str, sides.mpiexec))
    return Launch(sides.halolab, [ROOT / "scripts/two-hosts", "--mpiexec", mpiexec, "-n", 2],
                  {"OMP_NUM_THREADS": "1", "HALOLAB_GRACE_TIME": "2"})


def fields(sides: Sides, quick: bool) -> Sample:
    report = bench(sides, "exchange", quick, hosts=2)
    return {f"{row['fields']} in {row['exchanges']}, us": 1e6 * row["seconds"]["median"]
            for row in report["fields"]}


def machine_flags(sides: Sides, hosts: int, quick: bool) -> list[str | int | Path]:
    """What a user would tell `plan` about the machine."""
    flags: list[str | int | Path] = ["--ranks", 2, "--ranks-per-node", 2 // hosts]
    for benchmark in "exchange", "memory":
        path = sides.scratch / f"{benchmark}-{hosts}.json"
        if not path.exists():
            path.write_text(json.dumps(bench(sides, benchmark, quick, hosts)))
        flags += ["--bench", path]
    return flags


def prediction(sides: Sides, hosts: int, cells: int, method: str, quick: bool) -> Sample:
    """The largest factor between `plan` and `compare`, and the cost of `plan`'s advice."""
    case = case_flags(cells, {"solver.method": method})
    machine = machine_flags(sides, hosts, quick)

    def plan(*flags: str) -> Any:
        return Launch(sides.halolab).report("plan", *case, *machine, *flags)

    best = plan()["best"]
    halos = sorted({1, 4, 16, best["halo"]})
    modes = sorted({"sendrecv", "nonblocking", "overlap", "shared", best["mode"]})
    measured = launch_on(sides, hosts).report(
        "compare", *case, "--modes", ",".join(modes), "--halos", ",".join(map(str, halos)),
        "--iterations", 96 if method == "jacobi" else 8, "--repeats", 6)
    ratios = [row["iteration_seconds"]["total"]
              / row_of(measured, mode=row["mode"], halo=halo)["seconds_per_iteration"]["median"]
              for halo in halos for row in plan(f"--set=decomposition.halo={halo}")["modes"]
              if row["mode"] in modes]
    advised = row_of(measured, mode=best["mode"], halo=best["halo"])
    return {"largest factor": max(*ratios, 1 / min(ratios)),
            "advice over best": advised["ratio_to_best"]["median"]}
