"""The sides that time the Python package, on one process."""

from pathlib import Path
from typing import Any

import numpy as np

from halolab_tools.benchmark.commands import ROOT, Failed, Unavailable, build_helper, report_of
from halolab_tools.benchmark.launch import method_to_ask_for, require_method
from halolab_tools.benchmark.media import Medium, centres
from halolab_tools.benchmark.peers import ENVIRONMENT
from halolab_tools.benchmark.sides import Sample, Sides

SOURCES = 100


def run_study(sides: Sides, study: str, data: Path, nx: int, ny: int, method: str) -> Any:
    package = sides.halolab.parents[1] / "python"
    if not (package / "halolab").exists():
        raise Unavailable(f"there is no {package}/halolab")
    python = build_helper("python_with_extras").strip()
    report = report_of([python, ROOT / "scripts/peers/python_peers.py", study, data, nx, ny,
                        method_to_ask_for(method)], {**ENVIRONMENT, "PYTHONPATH": str(package)})
    require_method(report, method)
    return report


def file_of_sources(sides: Sides, nx: int, ny: int) -> Path:
    """Gaussian bumps at random places."""
    file = sides.scratch / f"sources-{nx}x{ny}.raw"
    if not file.exists():
        y, x = np.random.default_rng(1).uniform(0.2, 0.8, (2, SOURCES, 1))
        along_y, along_x = (np.exp(-200 * distance**2)
                            for distance in (centres(ny) - y, centres(nx) - x))
        (along_y[:, :, None] * along_x[:, None, :]).tofile(file)
    return file


def many_sources(sides: Sides, nx: int, ny: int, method: str, study: str = "sources") -> Any:
    report = run_study(sides, study, file_of_sources(sides, nx, ny), nx, ny, method)
    if not report["difference"] <= 1e-6:
        raise Failed(f"the answers of halolab and scipy.fft differ: {report}")
    return report


def seconds_in(report: Any) -> Sample:
    return {key: value for key, value in report.items() if key.endswith(", s")}


def against_scipy(sides: Sides, nx: int, ny: int) -> Sample:
    return seconds_in(many_sources(sides, nx, ny, "direct"))


def channel_against_scipy(sides: Sides, cells: int) -> Sample:
    return seconds_in(many_sources(sides, cells, cells, "direct", "channel"))


def against_cpp(sides: Sides, cells: int) -> Sample:
    loop = sides.halolab.with_name("solve_loop")
    if not loop.exists():
        raise Unavailable(f"there is no {loop}")
    in_cpp = report_of([loop, file_of_sources(sides, cells, cells), cells], ENVIRONMENT)
    in_python = many_sources(sides, cells, cells, "multigrid")
    if in_python["centres"] != in_cpp["centres"]:
        raise Failed(f"the answers differ: {in_cpp} from C++, and {in_python} from Python")
    return {"C++, s": in_cpp["seconds"], "Python, s": in_python["halolab, s"],
            "scipy.fft, s": in_python["scipy.fft, s"]}


def against_pyamg(sides: Sides, medium: Medium) -> Sample:
    _, k = medium.files_in(sides.scratch)
    return seconds_in(run_study(sides, "medium", k, medium.cells, medium.cells, "cg"))
