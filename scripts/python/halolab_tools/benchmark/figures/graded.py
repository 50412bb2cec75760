"""The figures of graded grids and of the sphere."""

from dataclasses import replace
from functools import partial

from halolab_tools.benchmark import from_python
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.figures.direct import shrunk
from halolab_tools.benchmark.figures.solves import solve
from halolab_tools.benchmark.problems import CHANNEL, GLOBE, GRADED_CHANNEL, GRADED_CORNER


def against_equal_cells(cells: int) -> Figure:
    return Figure(f"{cells}²: time of the direct solve on a graded channel over equal cells",
                  Quantity(solve(cells, "direct", GRADED_CHANNEL)),
                  Quantity(solve(cells, "direct", CHANNEL)), at_most=1.15)


def against_scipy(cells: int) -> Figure:
    case = f"{from_python.SOURCES} sources in a graded channel of {cells}²"
    loop = Side(f"direct: {case}", partial(from_python.channel_against_scipy, cells=cells))
    return Figure(f"{case}: time of scipy over direct", Quantity(loop, "scipy at its best, s"),
                  Quantity(loop, "halolab, s"), at_least=1)


def iteration_figures(cells: int) -> list[Figure]:
    return [Figure(f"{problem} {cells}²: iterations",
                   Quantity(replace(solve(cells, "cg", problem), once=True), "iterations"),
                   at_most=30) for problem in (GRADED_CORNER, GLOBE)]


def graded_figures(shrink: int) -> dict[str, list[Figure]]:
    small, usual = shrunk(512, shrink), shrunk(4096, shrink)
    return {"graded-channel": [against_equal_cells(usual)],
            "graded-python": [against_scipy(small)],
            "graded-iterations": iteration_figures(small)}
