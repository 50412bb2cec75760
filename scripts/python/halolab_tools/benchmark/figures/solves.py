"""The sides and figures that every method has. `Launch.solve` says what `method` means."""

from functools import partial

from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.problems import BENCHMARK, Problem, Settings
from halolab_tools.benchmark.sides import Sides

NO_SLOWER = 1.03  # the most that a time may be over an earlier commit's


def solve(cells: int, method: str, problem: Problem = BENCHMARK, how: str = "ranks") -> Side:
    return Side(f"{method}: {problem} {cells}² ({how})",
                partial(Sides.solve, cells=cells, method=method, problem=problem, how=how))


def earlier_solve(cells: int, problem: Problem) -> Side:
    """By the method that the last release chooses, which has no direct solve."""
    return solve(cells, problem.iterative_method, problem, "earlier")


def peak_memory(cells: int, method: str, problem: Problem = BENCHMARK) -> Side:
    return Side(f"peak memory of {method}: {problem} {cells}²",
                partial(Sides.peak_memory, cells=cells, method=method, problem=problem), once=True)


def peer_solve(peer: str, cells: int, problem: Problem) -> Side:
    if peer == "hypre":
        return Side(f"hypre: {problem} {cells}²",
                    partial(Sides.hypre, cells=cells, problem=problem))
    # A transform takes the same time for any source.
    return Side(f"{peer} {cells}²", partial(Sides.fftw, cells=cells, peer=peer))


def against_peer(peer: str, cells: int, method: str, problem: Problem = BENCHMARK, *,
                 at_least: float, goal: float | None = None) -> list[Figure]:
    case = f"{problem} {cells}²"
    compared = Side(f"{method}: difference from {peer}, {case}",
                    partial(Sides.difference, peer=peer, cells=cells, method=method,
                            problem=problem), once=True)
    # Each u is within max|r| / 8 of the discrete answer, and max|f| is below 4.
    return [Figure(f"{case}: time of {peer} over {method}",
                   Quantity(peer_solve(peer, cells, problem)),
                   Quantity(solve(cells, method, problem)), at_least=at_least, goal=goal),
            Figure(f"{case}: largest difference in u", Quantity(compared, "largest"),
                   at_most=problem.tolerance, checks_answer=True)]


def time_over_earlier(cells: int, method: str, problem: Problem,
                      at_most: float | None = NO_SLOWER) -> Figure:
    return Figure(f"{problem} {cells}²: time of {method} over the earlier commit's",
                  Quantity(solve(cells, method, problem)), Quantity(earlier_solve(cells, problem)),
                  at_most=at_most)


def scaling_figure(small: int, large: int, method: str) -> Figure:
    return Figure(f"{method}'s time a cell at {large}² over {small}²",
                  Quantity(solve(large, method), "ns a cell"),
                  Quantity(solve(small, method), "ns a cell"), at_most=1.3)


def thread_figure(cells: int, method: str) -> Figure:
    return Figure(f"{cells}²: {method}'s time on 2 threads over 2 ranks",
                  Quantity(solve(cells, method, how="threads")), Quantity(solve(cells, method)),
                  at_most=1.15)


def square_and_thin_grids(side: int) -> list[tuple[int, int]]:
    length = side * side // 16
    return [(side, side), (length, 1), (1, length), (length // 4, 16)]


def estimate_figure(nx: int, ny: int, name: str, settings: Settings) -> Figure:
    case = f"{nx} x {ny}, {name}"
    run = partial(Sides.memory_estimate, cells=[nx, ny], method=settings)
    error = Quantity(Side(f"memory of {case}", run, once=True), "error, %")
    return Figure(f"{case}: % from the peak", error, at_most=15)
