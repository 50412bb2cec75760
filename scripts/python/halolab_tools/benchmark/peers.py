"""hypre, FFTW and cuFFT: installing them, building their drivers, and tuning them."""

import json
import platform
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from halolab_tools.benchmark.commands import (
    ROOT, Command, Failed, Unavailable, note, report_of, run)
from halolab_tools.benchmark.media import Medium
from halolab_tools.benchmark.problems import DISC, ROUGH, Problem, noise_files

# Huge pages, as halolab's fields have, and no idle threads of a BLAS that is linked but not used.
ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", "OPENBLAS_NUM_THREADS": "1"}

# What comes out ahead in `hypre_peer --search` on smaller grids. They race again at the real size.
Settings = dict[str, str | float]
UNIFORM_FINALISTS: list[Settings] = [
    {"pcg": False, "relaxation": 3, "constant": True},
    {"pcg": False, "relaxation": 3, "constant": True, "sweeps_down": 0},
    {"pcg": False, "relaxation": 3},
    {"pcg": True, "relaxation": 2, "constant": True},
]
DISC_FINALISTS: list[Settings] = [
    {"pcg": True, "relaxation": 1, "galerkin": True},
    {"pcg": True, "relaxation": 1, "galerkin": True, "skip": False},
    {"pcg": True, "relaxation": 2, "sweeps_down": 2, "sweeps_up": 2},
]
BOOMERAMG: Settings = {"method": "boomeramg", "relaxation": 3, "coarse_first": True}
MEDIA_FINALISTS: list[Settings] = [
    {"relaxation": 2},
    {"relaxation": 1},
    {"relaxation": 1, "galerkin": True},
    {"relaxation": 1, "galerkin": True, "sweeps_down": 2, "sweeps_up": 2},
    {"method": "smg"},
    BOOMERAMG,
    {**BOOMERAMG, "aggressive_levels": 1},
    {**BOOMERAMG, "aggressive_levels": 1, "threshold": 0.5},
]
TRIDIAGONAL = "FFTW with tridiagonal solves"
FFTW_FLAGS: dict[str, list[str]] = {"FFTW": [], TRIDIAGONAL: ["--tridiagonal"]}


def flags_for(problem: Problem, cells: int, folder: Path) -> list[str | Path]:
    """What sets it apart from inputs/benchmark.toml, for a peer."""
    if problem == ROUGH:
        return ["--source", noise_files(folder, cells)[1]]
    return ["--disc"] if problem == DISC else []


@dataclass(frozen=True)
class HypreCase:
    name: str
    flags: Command = field(compare=False)
    finalists: list[Settings] = field(compare=False)


def case_of_problem(problem: Problem, cells: int, folder: Path) -> HypreCase:
    flags: Command = ["--cells", cells, "--tolerance", problem.tolerance,
                      *flags_for(problem, cells, folder)]
    return HypreCase(f"{problem} {cells}²", flags,
                     DISC_FINALISTS if problem == DISC else UNIFORM_FINALISTS)


def case_of_medium(medium: Medium, folder: Path) -> HypreCase:
    _, raw = medium.files_in(folder)
    return HypreCase(str(medium), ["--cells", medium.cells, "--medium", raw], MEDIA_FINALISTS)


class Peers:
    """Each is installed and built when first used."""

    def __init__(self, folder: Path, own_hypre: Path | None) -> None:
        self.folder = folder
        self.own_hypre = own_hypre
        self.hypre_root = own_hypre or folder / "hypre"

    def built(self, name: str, needs: str) -> Path:
        build = self.folder / "build"
        note(f"building {name}")
        run(["cmake", "-S", ROOT / "scripts/peers", "-B", build, "-U", "HYPRE_*",
             f"-DHYPRE_ROOT={self.hypre_root}"])
        if name not in (build / "peers.txt").read_text().split(";"):
            raise Unavailable(f"it needs {needs}")
        run(["cmake", "--build", build, "--target", name])
        return build / name

    def install_hypre(self) -> None:
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if conda is None:
            raise Unavailable("it needs --hypre FOLDER, or micromamba or conda to install hypre")
        note(f"installing conda-forge's hypre in {self.hypre_root}")
        run([conda, "create", "--yes", "--prefix", self.hypre_root, "--override-channels",
             "--channel", "conda-forge", "hypre=3.2", "mpich"])

    @cached_property
    def hypre_command(self) -> Command:
        if self.own_hypre is None and not (self.hypre_root / "include/HYPRE.h").exists():
            self.install_hypre()
        program = self.built("hypre_peer", f"hypre, which is not in {self.hypre_root}")
        launcher = shutil.which("mpiexec", path=self.hypre_root / "bin") or "mpiexec"
        return [launcher, "--bind-to", "core", "-n", 2, program]

    @cached_property
    def fftw_program(self) -> Path:
        return self.built("fftw_peer", "FFTW with OpenMP")

    @cached_property
    def cufft_program(self) -> Path:
        return self.built("cufft_peer", "nvcc and cuFFT")

    def run_hypre(self, case: HypreCase, settings: Settings, *flags: str | Path) -> Any:
        return report_of([*self.hypre_command, *case.flags, "--settings", json.dumps(settings),
                          *flags], ENVIRONMENT)

    def race_hypre(self, case: HypreCase) -> Any:
        note(f"finding hypre's best settings for {case.name}, once")
        reports = [self.run_hypre(case, settings) for settings in case.finalists]
        reports += [
            self.run_hypre(case, first["settings"], f"--iterations={first['iterations']}")
            for first in reports if first["seconds"] is not None]
        finished = [report for report in reports if report["seconds"] is not None]
        if not finished:
            raise Failed("hypre meets the tolerance with none of its settings")
        return min(finished, key=lambda report: float(report["seconds"]))

    def best_hypre(self, case: HypreCase) -> Any:
        """The winner's report, which is kept for the next run on this host."""
        path = self.folder / "hypre-settings.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        key = json.dumps([platform.node(), str(self.hypre_root), case.name, case.finalists])
        if key not in known:
            known[key] = self.race_hypre(case)
            draft = path.with_suffix(".draft")
            draft.write_text(json.dumps(known, indent=2))
            draft.replace(path)
        return known[key]

    def hypre(self, case: HypreCase, *flags: str | Path) -> Any:
        best = self.best_hypre(case)
        report = self.run_hypre(
            case, best["settings"], f"--iterations={best['iterations']}", *flags)
        if report["seconds"] is None:
            raise Failed(f"hypre missed the tolerance; delete {self.folder}/hypre-settings.json")
        return report

    def fftw(self, cells: int, *flags: str | Path) -> Any:
        return report_of([self.fftw_program, "--cells", cells, "--threads", 2, "--wisdom",
                          self.folder / f"fftw-{platform.node()}.wisdom", *flags],
                         {**ENVIRONMENT, "OMP_PLACES": "cores", "OMP_PROC_BIND": "close"})

    def cufft(self, cells: int) -> Any:
        return report_of([self.cufft_program, cells])
