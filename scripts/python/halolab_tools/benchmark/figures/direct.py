"""The figures of the direct solve, which `auto` must choose by itself."""

from functools import partial

from halolab_tools.benchmark import from_python
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.figures.plan import time_limits
from halolab_tools.benchmark.figures.solves import (
    against_peer, earlier_solve, estimate_figure, peak_memory, scaling_figure, solve,
    square_and_thin_grids, thread_figure, time_over_earlier)
from halolab_tools.benchmark.peers import TRIDIAGONAL
from halolab_tools.benchmark.problems import BENCHMARK, LAYERS, R_Z, ROUGH, Problem, Settings
from halolab_tools.benchmark.sides import Sides


def on_both_sources(peer: str, cells: int, at_least: float, goal: float) -> list[Figure]:
    return [figure for problem in (BENCHMARK, ROUGH) for figure in
            against_peer(peer, cells, "direct", problem, at_least=at_least, goal=goal)]


def against_earlier(cells: int, problem: Problem) -> list[Figure]:
    case = f"{problem} {cells}²"
    compared = Side(f"direct: difference from the earlier commit, {case}",
                    partial(Sides.difference_from_earlier, cells=cells, problem=problem), once=True)
    # Each u is within 100 tolerances of the discrete answer.
    return [Figure(f"{case}: time of the earlier commit over direct",
                   Quantity(earlier_solve(cells, problem)),
                   Quantity(solve(cells, "direct", problem)), at_least=12),
            Figure(f"{case}: largest difference in u, over its range",
                   Quantity(compared, "largest"), at_most=200 * problem.tolerance,
                   checks_answer=True)]


def against_scipy(nx: int, ny: int, at_least: float) -> Figure:
    loop = Side(f"direct: {from_python.SOURCES} sources at {nx} x {ny}",
                partial(from_python.against_scipy, nx=nx, ny=ny))
    return Figure(f"{from_python.SOURCES} sources at {nx} x {ny}: time of scipy.fft over direct",
                  Quantity(loop, "scipy.fft, s"), Quantity(loop, "halolab, s"), at_least=at_least)


def memory_figures(cells: int) -> list[Figure]:
    return [Figure(f"{problem} {cells}²: bytes a cell on slabs",
                   Quantity(peak_memory(cells, "direct", problem), "bytes a cell"), at_most=24)
            for problem in (BENCHMARK, LAYERS)]


def estimate_figures(side: int) -> list[Figure]:
    direct: Settings = {"solver.method": "direct"}
    variants: dict[str, Settings] = {"columns": {"decomposition.tiles": "columns"},
                                     "layers": LAYERS.settings, "r-z": R_Z.settings}
    return [*(estimate_figure(nx, ny, "direct", direct) for nx, ny in square_and_thin_grids(side)),
            *(estimate_figure(side, side, f"direct, {name}", {**direct, **settings})
              for name, settings in variants.items())]


def transpose_figure(cells: int) -> Figure:
    columns = Problem("benchmark in columns", "benchmark", {"decomposition.tiles": "columns"})
    return Figure(f"{cells}²: time on columns, which need two transposes, over that on slabs",
                  Quantity(solve(cells, "direct", columns)), Quantity(solve(cells, "direct")))


def shrunk(cells: int, shrink: int) -> int:
    """By a small power of 2, since `auto` leaves tiny grids and awkward lengths to multigrid."""
    return cells >> min(shrink.bit_length() - 1, 4)


def direct_figures(shrink: int) -> dict[str, list[Figure]]:
    small, medium, usual, large = (shrunk(cells, shrink) for cells in (1024, 2048, 4096, 8192))
    odd = usual - 3
    return {
        "direct-fftw": on_both_sources(TRIDIAGONAL, usual, 1.25, goal=2),
        "direct-hypre": on_both_sources("hypre", usual, 50, goal=100),
        "direct-small": against_peer("hypre", small, "direct", at_least=25),
        "direct-earlier": [*against_earlier(usual, LAYERS), *against_earlier(usual, R_Z)],
        "direct-odd": [time_over_earlier(odd, "auto", BENCHMARK),
                       time_over_earlier(odd, "direct", LAYERS),
                       time_over_earlier(odd, "direct", R_Z)],
        "direct-python": [against_scipy(small // 2, small // 2, 2), against_scipy(128, 64, 1)],
        "direct-memory": memory_figures(large),
        "direct-estimate": estimate_figures(usual),
        "direct-scaling": [scaling_figure(medium, large, "direct")],
        "direct-threads": [thread_figure(usual, "direct")],
        "direct-transpose": [transpose_figure(usual)],
        "direct-plan": time_limits(small * small, "direct"),
    }
