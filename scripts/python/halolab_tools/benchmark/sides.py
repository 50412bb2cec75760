"""The things that are timed. Each method runs one of them once, and gives what it measured."""

import os
import time
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy

from halolab_tools.benchmark.commands import ROOT, Command, Failed
from halolab_tools.benchmark.earlier import Earlier
from halolab_tools.benchmark.launch import Launch, row_of, set_flags
from halolab_tools.benchmark.media import Array, Medium
from halolab_tools.benchmark.peers import (
    FFTW_FLAGS, Peers, case_of_medium, case_of_problem, flags_for)
from halolab_tools.benchmark.problems import BENCHMARK, Problem, Settings

Sample = dict[str, float]

FIXED_COUNT: Settings = {"solver.tolerance": 0}


def cost_of(report: Any, cells: int) -> Sample:
    seconds = report["seconds"]["setup"] + report["seconds"]["solve"]
    return {"seconds": seconds, "ns a cell": 1e9 * seconds / cells**2,
            "iterations": report["iterations"]}


def seconds_to_plan(launch: Launch, method: str, *flags: str | int) -> float:
    settings = {"grid.cells": [2**20, 2**20], "solver.method": method}
    start = time.perf_counter()
    launch.report("plan", ROOT / "inputs/benchmark.toml", *set_flags(settings), *flags)
    return time.perf_counter() - start


@dataclass(frozen=True)
class Sides:
    halolab: Path
    openmp: Path
    cuda: Path
    mpiexec: Command
    peers: Peers
    earlier: Earlier
    scratch: Path

    def launch(self, how: str) -> Launch:
        if how == "earlier":
            return replace(self.launch("ranks"), program=self.earlier.program)
        threads = {"OMP_NUM_THREADS": "2", "OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}
        return {"ranks": Launch(self.halolab, [*self.mpiexec, "--bind-to", "core", "-n", 2]),
                "threads": Launch(self.openmp, env=threads, backend="OpenMP"),
                "gpu": Launch(self.cuda, backend="Cuda")}[how]

    def solve(self, cells: int, method: str, problem: Problem, how: str) -> Sample:
        settings = problem.settings_in(self.scratch, cells)
        return cost_of(self.launch(how).solve(cells, method, settings, problem.example), cells)

    def solve_and_save(self, launch: Launch, cells: int, method: str, problem: Problem) -> Any:
        output = self.scratch / "u.h5"
        output.unlink(missing_ok=True)
        settings: Settings = {**problem.settings_in(self.scratch, cells),
                              "output.file": str(output), "output.fields": ["u"]}
        return launch.solve(cells, method, settings, problem.example)

    def saved_u(self) -> Array:
        with h5py.File(self.scratch / "u.h5") as file:
            return numpy.ravel(file["u"])

    def whole_run(self, cells: int, how: str) -> Sample:
        report = self.solve_and_save(self.launch(how), cells, "multigrid", BENCHMARK)
        return {"seconds": report["seconds"]["total"]}

    def reacting(self, cells: int, reaction: float, same_u: bool) -> Sample:
        equation = tomllib.loads((ROOT / "inputs/benchmark.toml").read_text())["equation"]
        more = f" + {reaction}*({equation['exact']})" if same_u else ""
        settings = {"equation.reaction": reaction, "equation.source": equation["source"] + more}
        return cost_of(self.launch("ranks").solve(cells, "multigrid", settings), cells)

    def flow(self, medium: Medium, how: str = "ranks") -> Sample:
        case, _ = medium.files_in(self.scratch)
        return cost_of(self.launch(how).report("run", case), medium.cells)

    def flow_memory(self, medium: Medium) -> Sample:
        case, _ = medium.files_in(self.scratch)
        sample = self.peak_and_estimate(case)
        return {**sample, "bytes a cell": self.peak_bytes() / medium.cells**2}

    def jacobi(self, cells: int, how: str) -> Sample:
        report = self.launch(how).solve(cells, "jacobi",
                                        {**FIXED_COUNT, "solver.max_iterations": 320})
        return {"seconds": report["seconds"]["solve"]}

    def kernels(self, cells: int, how: str) -> Sample:
        report = self.launch(how).report("bench", "memory", "--cells", cells, "--repeats", 6)
        rows = {"triad": row_of(report, kernel="triad"),
                "halo 1": row_of(report, kernel="jacobi", halo=1),
                "halo auto": row_of(report, kernel="jacobi")}
        speeds = {f"{name}, G cells/s": row["cells_per_second"] / 1e9 for name, row in rows.items()}
        return {**speeds, "triad, GB/s": 24 * speeds["triad, G cells/s"]}

    def crowded(self) -> Sample:
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        launch = Launch(self.halolab, ["taskset", "-c", cores, *self.mpiexec, "-n", 8])
        report = launch.solve(256, "jacobi", {**FIXED_COUNT, "solver.max_iterations": 1000})
        return {"seconds": report["seconds"]["solve"]}

    def under_time(self, launch: Launch) -> Launch:
        """With each process under GNU time, for `peak_bytes`."""
        (self.scratch / "peaks").write_text("")
        return replace(launch, launcher=[
            *launch.launcher, "time", "--append", "--output", self.scratch / "peaks", "-f", "%M"])

    def peak_bytes(self) -> int:
        return 1024 * sum(map(int, (self.scratch / "peaks").read_text().split()))

    def peak_memory(self, cells: int, method: str, problem: Problem) -> Sample:
        self.solve_and_save(self.under_time(self.launch("ranks")), cells, method, problem)
        return {"GB": self.peak_bytes() / 1e9, "bytes a cell": self.peak_bytes() / cells**2}

    def memory_estimate(self, cells: list[int], method: Settings) -> Sample:
        settings: Settings = {"grid.cells": cells, "output.file": str(self.scratch / "u.h5"),
                              **method}
        return self.peak_and_estimate(ROOT / "inputs/benchmark.toml", *set_flags(settings))

    def peak_and_estimate(self, *case: str | Path) -> Sample:
        memory = Launch(self.halolab).report("plan", *case, "--ranks", 2)["memory"]
        estimate = memory["resident_rank_0"] + memory["resident_other_ranks"]
        self.under_time(self.launch("ranks")).report("run", *case)
        return {"estimate, GB": estimate / 1e9, "peak, GB": self.peak_bytes() / 1e9,
                "error, %": 100 * abs(estimate / self.peak_bytes() - 1)}

    def plan(self, ranks: int, method: str) -> Sample:
        seconds = seconds_to_plan(self.under_time(Launch(self.halolab)), method, "--ranks", ranks)
        return {"seconds": seconds, "us a rank": 1e6 * seconds / ranks,
                "GB": self.peak_bytes() / 1e9}

    def plan_curve(self, most_ranks: int, method: str) -> Sample:
        counts = ",".join(str(2**power) for power in range(most_ranks.bit_length()))
        return {"seconds": seconds_to_plan(Launch(self.halolab), method, "--ranks", counts,
                                           "--ranks-per-node", 128)}

    def writing(self, cells: int) -> Sample:
        """Both write a new file to the same folder."""
        output = self.scratch / "u.h5"
        output.unlink(missing_ok=True)
        # This input has no exact answer, whose evaluation would count as output.
        only_u = {"output.file": str(output), "output.fields": ["u"], "equation.coefficient": 1}
        report = self.launch("ranks").solve(cells, "multigrid", only_u, "disc")
        data = output.read_bytes()
        output.unlink()
        start = time.perf_counter()
        with output.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        return {"halolab, s": report["seconds"]["output"], "plain, s": time.perf_counter() - start}

    def hypre(self, cells: int, problem: Problem) -> Sample:
        report = self.peers.hypre(case_of_problem(problem, cells, self.scratch))
        return {"seconds": report["seconds"], "iterations": report["iterations"]}

    def hypre_flow(self, medium: Medium) -> Sample:
        report = self.peers.hypre(case_of_medium(medium, self.scratch))
        return {"seconds": report["seconds"], "iterations": report["iterations"]}

    def fftw(self, cells: int, peer: str) -> Sample:
        return {"seconds": self.peers.fftw(cells, *FFTW_FLAGS[peer])["seconds"]}

    def cufft(self, cells: int) -> Sample:
        ours = self.launch("gpu").solve(cells, "multigrid", {})["error"]["max"]
        report = self.peers.cufft(cells)
        if not abs(report["max_error"] - ours) <= 1e-8:
            raise Failed(f"cuFFT's error is {report['max_error']}, but halolab's is {ours}")
        return {"seconds": report["seconds"]}

    def difference(self, peer: str, cells: int, method: str, problem: Problem) -> Sample:
        """The largest difference between halolab's u and the peer's."""
        theirs = self.scratch / "peer.raw"
        if peer == "hypre":
            self.peers.hypre(case_of_problem(problem, cells, self.scratch), "--save", theirs)
        else:
            self.peers.fftw(cells, *FFTW_FLAGS[peer], *flags_for(problem, cells, self.scratch),
                            "--save", theirs)
        self.solve_and_save(self.launch("ranks"), cells, method, problem)
        return self.saved_difference()

    def difference_from_earlier(self, cells: int, problem: Problem) -> Sample:
        """The largest difference between the direct solve's u and that commit's, over its range."""
        self.solve_and_save(self.launch("earlier"), cells, problem.iterative_method, problem)
        theirs = self.saved_u()
        self.solve_and_save(self.launch("ranks"), cells, "direct", problem)
        return {"largest": float(abs(self.saved_u() - theirs).max() / numpy.ptp(theirs))}

    def flow_difference(self, medium: Medium) -> Sample:
        self.peers.hypre(case_of_medium(medium, self.scratch), "--save", self.scratch / "peer.raw")
        case, _ = medium.files_in(self.scratch)
        output = set_flags({"output.file": str(self.scratch / "u.h5")})
        self.launch("ranks").report("run", case, *output)
        return self.saved_difference()

    def saved_difference(self) -> Sample:
        theirs = numpy.fromfile(self.scratch / "peer.raw")
        return {"largest": float(abs(self.saved_u() - theirs).max())}
