"""The figures of multigrid, CG and Jacobi."""

from functools import partial

from halolab_tools.benchmark import from_python
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.figures.solves import (
    NO_SLOWER, earlier_solve, estimate_figure, solve, square_and_thin_grids, thread_figure,
    time_over_earlier)
from halolab_tools.benchmark.media import Medium
from halolab_tools.benchmark.problems import BENCHMARK, CHARGES, SELF_GRAVITY, Settings
from halolab_tools.benchmark.sides import Sides


def kernels(cells: int, how: str) -> Side:
    return Side(f"bench memory {cells}² ({how})", partial(Sides.kernels, cells=cells, how=how))


def against_triad(cells: int, how: str, halo: str, at_least: float | None,
                  goal: float | None = None) -> Figure:
    side = kernels(cells, how)
    return Figure(f"{cells}²: Jacobi's speed with halo {halo} over the triad's",
                  Quantity(side, f"halo {halo}, G cells/s"), Quantity(side, "triad, G cells/s"),
                  at_least=at_least, goal=goal)


def against_earlier(cells: int) -> list[Figure]:
    earlier, now = (Side(f"whole run {cells}² ({how})",
                         partial(Sides.whole_run, cells=cells, how=how))
                    for how in ("earlier", "ranks"))
    figures = []
    for problem in BENCHMARK, CHARGES, SELF_GRAVITY:
        has_target = problem == BENCHMARK
        figures += [
            Figure(f"{problem} {cells}²: multigrid's cycles over the earlier commit's",
                   Quantity(solve(cells, "multigrid", problem), "iterations"),
                   Quantity(earlier_solve(cells, problem), "iterations"),
                   at_most=1 if has_target else None),
            time_over_earlier(cells, "multigrid", problem, NO_SLOWER if has_target else None)]
    return [*figures, Figure("the same for a whole run of the benchmark, output included",
                             Quantity(now), Quantity(earlier))]


def odd_figures(odd: int, even: int) -> list[Figure]:
    return [Figure(f"{problem}: multigrid's time at {odd}² over {even}²",
                   Quantity(solve(odd, "multigrid", problem)),
                   Quantity(solve(even, "multigrid", problem)), at_most=bound)
            for problem, bound in {BENCHMARK: 1.3, SELF_GRAVITY: 1.5}.items()]


def reaction_figures(cells: int) -> list[Figure]:
    """With the same source, a strong reaction leaves a layer a few cells thick along the walls."""
    return [Figure(f"{cells}²: multigrid's time with {case} over that without",
                   Quantity(Side(f"multigrid: {cells}², {case}",
                                 partial(Sides.reacting, cells=cells, reaction=c, same_u=same_u))),
                   Quantity(solve(cells, "multigrid")), at_most=1.15)
            for c, same_u in [(1e2, False), (1e6, True), (1e6, False)]
            for case in [f"c = {c:g} and the same {'u' if same_u else 'source'}"]]


def estimate_figures(side: int) -> list[Figure]:
    briefly: Settings = {"solver.tolerance": 0, "solver.max_iterations": 20}
    methods: dict[str, Settings] = {
        "Jacobi": {"solver.method": "jacobi", **briefly},
        "SOR": {"solver.method": "sor", **briefly},
        "multigrid": {"solver.method": "multigrid"},
        "plain CG": {"solver.method": "cg", "solver.preconditioner": "none", **briefly},
        "CG": {"solver.method": "cg"},
        "CG, varying k": {"solver.method": "cg", "equation.coefficient": "1 + x"}}
    return [estimate_figure(nx, ny, name, settings)
            for nx, ny in square_and_thin_grids(side) for name, settings in methods.items()]


def python_figures(cells: int) -> list[Figure]:
    medium = Medium("two phases", cells)
    loop = Side(f"multigrid: {from_python.SOURCES} sources at {cells}²",
                partial(from_python.against_cpp, cells=cells))
    race = Side(f"{medium} from Python", partial(from_python.against_pyamg, medium=medium))
    ours = Quantity(loop, "Python, s")
    return [Figure(f"{loop.name}: time from Python over C++", ours, Quantity(loop, "C++, s"),
                   at_most=1.15),
            Figure("the same: time of scipy.fft over multigrid", Quantity(loop, "scipy.fft, s"),
                   ours),
            Figure(f"{medium}: time of pyamg over cg", Quantity(race, "pyamg, s"),
                   Quantity(race, "halolab, s"), at_least=3)]


def thread_figures(cells: int) -> list[Figure]:
    threads, ranks = (Side(f"Jacobi {cells}² ({how})", partial(Sides.jacobi, cells=cells, how=how))
                      for how in ("threads", "ranks"))
    return [thread_figure(cells, "multigrid"),
            Figure(f"{cells}²: Jacobi's time on 2 threads over 2 ranks", Quantity(threads),
                   Quantity(ranks), at_most=1.15)]


def gpu_figures(cells: int) -> list[Figure]:
    cufft = Side(f"cuFFT {cells}²", partial(Sides.cufft, cells=cells))
    return [against_triad(cells, "gpu", "1", 0.85), against_triad(cells, "gpu", "auto", None),
            Figure(f"{cells}²: time of cuFFT over multigrid", Quantity(cufft),
                   Quantity(solve(cells, "multigrid", how="gpu")))]
