"""halolab's targets, each a bound on one measurement or on the ratio of two."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

from halolab_tools.benchmark import by_hand, exchanges, from_python, workloads
from halolab_tools.benchmark.media import Medium
from halolab_tools.benchmark.peers import example_of, tolerance_of
from halolab_tools.benchmark.sides import Sample, Settings, Sides

NO_SLOWER = 1.03  # the most that a time may be over an earlier commit's


@dataclass(frozen=True)
class Side:
    """Figures that name the same side share its runs."""

    name: str
    run: Callable[[Sides], Sample] = field(compare=False)
    once: bool = False  # it gives the same every time


@dataclass(frozen=True)
class Quantity:
    side: Side
    key: str = "seconds"


@dataclass(frozen=True)
class Figure:
    title: str
    top: Quantity
    bottom: Quantity | None = None
    at_least: float | None = None
    at_most: float | None = None
    goal: float | None = None
    averaged_with: tuple["Figure", ...] = ()  # in a geometric mean
    checks_answer: bool = False  # so its bound holds on a grid of any size

    def sides(self) -> list[Side]:
        return [quantity.side for figure in (self, *self.averaged_with)
                for quantity in (figure.top, figure.bottom) if quantity]


def solve(cells: int, how: str = "ranks", example: str = "benchmark") -> Side:
    return Side(f"halolab {example} {cells}² ({how})",
                partial(Sides.solve, cells=cells, how=how, example=example))


def against_peer(peer: str, cells: int, at_least: float, goal: float | None = None,
                 disc: bool = False) -> list[Figure]:
    problem = f"{'disc ' if disc else ''}{cells}²"
    timed = (partial(Sides.hypre, cells=cells, disc=disc) if peer == "hypre"
             else partial(Sides.fftw, cells=cells, peer=peer))
    compared = Side(f"difference from {peer} {problem}",
                    partial(Sides.difference, peer=peer, cells=cells, disc=disc), once=True)
    # Each u is within max|r| / 8 of the discrete answer, and max|f| is below 4.
    return [Figure(f"{problem}: {peer}'s time over halolab's",
                   Quantity(Side(f"{peer} {problem}", timed)),
                   Quantity(solve(cells, example=example_of(disc))), at_least=at_least, goal=goal),
            Figure(f"{problem}: largest difference from {peer}'s u", Quantity(compared, "largest"),
                   at_most=tolerance_of(disc), checks_answer=True)]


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
    for example in "benchmark", "charges", "self_gravity":
        new, old = solve(cells, example=example), solve(cells, "earlier", example)
        has_target = example == "benchmark"
        figures += [Figure(f"{example} {cells}²: cycles over the earlier commit's",
                           Quantity(new, "iterations"), Quantity(old, "iterations"),
                           at_most=1 if has_target else None),
                    Figure(f"{example} {cells}²: time over the earlier commit's",
                           Quantity(new), Quantity(old), at_most=NO_SLOWER if has_target else None)]
    return [*figures, Figure("the same for a whole run of the benchmark, output included",
                             Quantity(now), Quantity(earlier))]


def odd_figures(odd: int, even: int) -> list[Figure]:
    return [Figure(f"{example}: time at {odd}² over {even}²", Quantity(solve(odd, example=example)),
                   Quantity(solve(even, example=example)), at_most=bound)
            for example, bound in {"benchmark": 1.3, "self_gravity": 1.5}.items()]


def reaction_figures(cells: int) -> list[Figure]:
    """With the same source, a strong reaction leaves a layer a few cells thick along the walls."""
    return [Figure(f"{cells}²: time with {case} over that without",
                   Quantity(Side(f"halolab {cells}², {case}",
                                 partial(Sides.reacting, cells=cells, reaction=c, same_u=same_u))),
                   Quantity(solve(cells)), at_most=1.15)
            for c, same_u in [(1e2, False), (1e6, True), (1e6, False)]
            for case in [f"c = {c:g} and the same {'u' if same_u else 'source'}"]]


def flow(medium: Medium) -> Side:
    return Side(f"halolab {medium}", partial(Sides.flow, medium=medium))


def media_figures(cells: int) -> list[Figure]:
    media = [Medium(name, cells) for name in (
        "disc", "two phases", "smooth log-normal", "rough log-normal", "random cells")]
    ratios = [Figure(f"{medium}: hypre's time over halolab's",
                     Quantity(Side(f"hypre {medium}", partial(Sides.hypre_flow, medium=medium))),
                     Quantity(flow(medium)), at_least=1.5, goal=5) for medium in media]
    mean = replace(ratios[0], title="the geometric mean of those", at_least=2.5,
                   averaged_with=tuple(ratios[1:]))
    # The range of u is 1, and hypre's u is not tested.
    return [*ratios, mean, *(
        Figure(f"{medium}: largest difference from hypre's u", Quantity(
            Side(f"difference from hypre {medium}", partial(Sides.flow_difference, medium=medium),
                 once=True), "largest"), at_most=1e-5, checks_answer=True) for medium in media)]


def iteration_figures(cells: int) -> list[Figure]:
    """1.5 times the limits that the tests set at 256²."""
    limits = {"disc": 25, "checkerboard": 25, "layers": 25, "two phases": 25,
              "two phases at 1e9": 25, "pores": 25, "rough log-normal": 40, "random cells": 40}
    return [Figure(f"{medium}: iterations", Quantity(
        Side(f"iterations on {medium}", partial(Sides.flow, medium=medium), once=True),
        "iterations"), at_most=1.5 * limit)
        for name, limit in limits.items() for medium in [Medium(name, cells)]]


def media_scaling_figures(small: int, large: int) -> list[Figure]:
    few, many = Medium("two phases", small), Medium("two phases", large)
    memory = Side(f"peak memory {many}", partial(Sides.flow_memory, medium=many))
    return [Figure(f"time a cell on {many} over {small}²", Quantity(flow(many), "ns a cell"),
                   Quantity(flow(few), "ns a cell"), at_most=1.5),
            Figure(f"{many}: bytes a cell", Quantity(memory, "bytes a cell"), at_most=150)]


def plan_figures(ranks: int) -> list[Figure]:
    large, small = (Side(f"plan for {count} ranks", partial(Sides.plan, ranks=count))
                    for count in (ranks, ranks // 4))
    return [Figure(f"seconds for {ranks} ranks", Quantity(large), at_most=30),
            Figure(f"GB for {ranks} ranks", Quantity(large, "GB"), at_most=2),
            Figure("time a rank over that for a quarter of the ranks", Quantity(large, "us a rank"),
                   Quantity(small, "us a rank"), at_most=1.5),
            Figure(f"seconds for a curve in powers of 2, up to {ranks} ranks",
                   Quantity(Side("plan for a curve", partial(Sides.plan_curve, most_ranks=ranks))),
                   at_most=10),
            Figure("seconds for the ocean on 2048 ranks",
                   Quantity(Side("plan for the ocean", workloads.plan_ocean)), at_most=5)]


def ocean_figures(shrink: int) -> list[Figure]:
    side = Side("the ocean's exchange", partial(workloads.race_ocean, shrink=shrink))
    best = Quantity(side, "best by hand, us")
    return [*(Figure(f"{way}: compare's bare exchange over that by hand",
                     Quantity(side, f"{way}, us"), Quantity(side, f"{way} by hand, us"),
                     at_least=0.8, at_most=1.2) for way in workloads.WAYS),
            Figure("the recommended way by hand over the best by hand",
                   Quantity(side, "recommended by hand, us"), best, at_most=1.1),
            Figure("the recommended bare exchange over the best by hand",
                   Quantity(side, "recommended, us"), best, at_most=1.1)]


def star_figures(cells: int) -> list[Figure]:
    star = Side(f"star of radius 2, {cells}²", partial(workloads.star, cells=cells))
    return [Figure(f"{cells}²: the bytes a second of a star of radius 2 over the triad's",
                   Quantity(star, "GB/s"), Quantity(kernels(cells, "ranks"), "triad, GB/s"),
                   at_least=0.7)]


def estimate_figures(side: int) -> list[Figure]:
    briefly: Settings = {"solver.tolerance": 0, "solver.max_iterations": 20}
    methods: dict[str, Settings] = {
        "Jacobi": {"solver.method": "jacobi", **briefly},
        "SOR": {"solver.method": "sor", **briefly},
        "multigrid": {"solver.method": "multigrid"},
        "plain CG": {"solver.method": "cg", "solver.preconditioner": "none", **briefly},
        "CG": {"solver.method": "cg"},
        "CG, varying k": {"solver.method": "cg", "equation.coefficient": "1 + x"}}
    length = side * side // 16
    figures = []
    for nx, ny in (side, side), (length, 1), (1, length), (length // 4, 16):
        for name, method in methods.items():
            case = f"{nx} x {ny}, {name}"
            run = partial(Sides.memory_estimate, cells=[nx, ny], method=method)
            error = Quantity(Side(f"memory of {case}", run, once=True), "error, %")
            figures.append(Figure(f"{case}: % from the peak", error, at_most=15))
    return figures


def exchange_figures(quick: bool) -> list[Figure]:
    side = Side("bench exchange", partial(exchanges.rows, quick=quick))

    def over_bare(mode: str, size: str, at_most: float) -> Figure:
        return Figure(f"{size} edges: {mode}'s time over a bare loop's",
                      Quantity(side, f"{mode} {size}, us"), Quantity(side, f"bare {size}, us"),
                      at_most=at_most)

    sizes = exchanges.QUICK_EDGES if quick else exchanges.EDGES
    return [*(over_bare("nonblocking", size, 1.1) for size in sizes if size in ("8 KiB", "1 MiB")),
            *(over_bare("shared", size, 0.5 if size == "1 KiB" else 1.1) for size in sizes),
            Figure("% of an exchange spent on tracing that is off", Quantity(side, "tracing, %"),
                   at_most=1)]


def by_hand_figures(shrink: int, hosts: int) -> list[Figure]:
    modes = ("default", "nonblocking", "shared") if hosts == 1 else ("default", "nonblocking")
    level: list[Figure] = []
    ahead: list[Figure] = []
    for payload in by_hand.payloads(shrink):
        side = Side(f"race on {hosts} host(s), {payload}",
                    partial(by_hand.race, payload=payload, hosts=hosts, modes=modes))
        rival = Quantity(side, "by hand, us")
        less = " less the allowance" if hosts == 1 else ""
        level += [Figure(f"{payload}: {mode}'s time{less} over that by hand",
                         Quantity(side, f"{mode}{less}, us"), rival, at_most=1.15)
                  for mode in modes[:2]]
        ahead.append(Figure(f"{payload}: the time by hand over shared's", rival,
                            Quantity(side, "shared, us"), at_least=1))
    mean = replace(ahead[0], title="the geometric mean of those", at_least=1.5, goal=3,
                   averaged_with=tuple(ahead[1:]))
    return [*level, *ahead, mean] if hosts == 1 else level


def field_figures(quick: bool) -> list[Figure]:
    side = Side("bench exchange on two hosts", partial(exchanges.fields, quick=quick))
    return [Figure(f"{count} fields of 1 KiB edges: time of an exchange each over one for all",
                   Quantity(side, f"{count} in one-each, us"),
                   Quantity(side, f"{count} in one, us"), at_least=3 if count == 16 else None)
            for count in (1, 4, 16)]


def python_figures(cells: int) -> list[Figure]:
    medium = Medium("two phases", cells)
    loop = Side(f"{from_python.SOURCES} sources at {cells}²",
                partial(from_python.many_sources, cells=cells))
    race = Side(f"{medium} from Python", partial(from_python.against_pyamg, medium=medium))
    ours = Quantity(loop, "Python, s")
    return [Figure(f"{loop.name}: time from Python over C++", ours, Quantity(loop, "C++, s"),
                   at_most=1.15),
            Figure("the same: scipy.fft's time over halolab's", Quantity(loop, "scipy.fft, s"),
                   ours),
            Figure(f"{medium}: pyamg's time over halolab's", Quantity(race, "pyamg, s"),
                   Quantity(race, "halolab, s"), at_least=3)]


def textbook_figures(cells: int) -> list[Figure]:
    side = Side(f"textbook {cells}²", partial(exchanges.textbook, cells=cells))
    return [Figure(f"{cells}²: the textbook's time over Jacobi's with halo {halo}",
                   Quantity(side, "textbook, s"), Quantity(side, f"halo {halo}, s"))
            for halo in (1, "auto")]


def overlap_figures(shrink: int) -> list[Figure]:
    def figure(cells: int, method: str, halo: int, latency: float = 0) -> Figure:
        case = f"{cells}², {method}, halo {halo}" + (f", latency {latency} s" if latency else "")
        settings = {"solver.method": method, "solver.tolerance": 0, "decomposition.halo": halo,
                    "solver.max_iterations": 96 if method == "jacobi" else 8}
        run = partial(exchanges.overlap, cells=cells, settings=settings, latency=latency)
        return Figure(f"{case}: overlap's time over nonblocking's",
                      Quantity(Side(f"overlap {case}", run), "over nonblocking"),
                      at_most=0.9 if latency else 1.05)

    small, large = 256 // shrink, 2048 // shrink
    return [figure(small, "jacobi", 1), figure(large, "jacobi", 1), figure(large, "jacobi", 16),
            figure(large, "multigrid", 10), figure(large, "cg", 10),
            figure(large, "jacobi", 1, latency=0.001)]


def prediction_figures(shrink: int) -> list[Figure]:
    figures = []
    for hosts, cells, method in product((1, 2), (256, 2048), ("jacobi", "multigrid", "cg")):
        side_cells = max(cells // shrink, 64)
        case = f"{side_cells}², {method}, {'one host' if hosts == 1 else 'two hosts'}"
        run = partial(exchanges.prediction, hosts=hosts, cells=side_cells, method=method,
                      quick=shrink > 1)
        side = Side(f"plan and compare {case}", run)
        figures += [Figure(f"{case}: plan's largest error, as a factor",
                           Quantity(side, "largest factor")),
                    Figure(f"{case}: time of plan's best over compare's",
                           Quantity(side, "advice over best"))]
    return figures


def thread_figures(cells: int) -> list[Figure]:
    def jacobi(cells: int, how: str) -> Side:
        return Side(f"Jacobi {cells}² ({how})", partial(Sides.jacobi, cells=cells, how=how))

    def figure(method: str, side: Callable[[int, str], Side]) -> Figure:
        return Figure(f"{cells}²: {method}'s time on 2 threads over 2 ranks",
                      Quantity(side(cells, "threads")), Quantity(side(cells, "ranks")),
                      at_most=1.15)

    return [figure("multigrid", solve), figure("Jacobi", jacobi)]


def all_figures(shrink: int) -> dict[str, list[Figure]]:
    small, medium, usual, large = (cells // shrink for cells in (1024, 2048, 4096, 8192))
    odd = usual - 3
    peak = Side(f"peak memory {large}²", partial(Sides.peak_memory, cells=large), once=True)
    writing = Side(f"writing {usual}²", partial(Sides.writing, cells=usual))
    cufft = Side(f"cuFFT {large}²", partial(Sides.cufft, cells=large))
    return {
        "jacobi": [against_triad(usual, "ranks", "1", 0.85),
                   against_triad(usual, "ranks", "auto", 2.5, goal=4)],
        "crowded": [Figure("256²: seconds for 1000 sweeps, 8 ranks on 2 cores",
                           Quantity(Side("8 ranks on 2 cores", Sides.crowded)), at_most=2)],
        "hypre": against_peer("hypre", usual, 20, goal=50),
        "fftw": against_peer("FFTW", usual, 1, goal=2.5),
        "direct": [*against_peer("the direct solver", usual, 0.75, goal=1),
                   *against_peer("the direct solver", odd, 2)],
        "earlier": against_earlier(usual),
        "reaction": reaction_figures(usual),
        "odd": odd_figures(odd, usual),
        "small": against_peer("hypre", small, 15),
        "scaling": [Figure(f"time a cell at {large}² over {medium}²",
                           Quantity(solve(large), "ns a cell"),
                           Quantity(solve(medium), "ns a cell"), at_most=1.3)],
        "peak-memory": [Figure(f"{large}²: GB, against 40 bytes a cell and 60 MB a rank",
                               Quantity(peak, "GB"), at_most=(40 * large**2 + 2 * 60e6) / 1e9)],
        "memory-estimate": estimate_figures(usual),
        "disc": [*against_peer("hypre", medium, 4, disc=True),
                 Figure(f"disc {medium}²: time over the earlier commit's",
                        Quantity(solve(medium, example="disc")),
                        Quantity(solve(medium, "earlier", "disc")), at_most=NO_SLOWER)],
        "media": media_figures(small),
        "iterations": iteration_figures(small),
        "media-scaling": media_scaling_figures(small, usual),
        "plan": plan_figures(small * small),
        "exchange": exchange_figures(quick=shrink > 1),
        "by-hand": by_hand_figures(shrink, hosts=1),
        "by-hand-hosts": by_hand_figures(shrink, hosts=2),
        "ocean": ocean_figures(shrink),
        "star": star_figures(usual),
        "fields": field_figures(quick=shrink > 1),
        "python": python_figures(small // 2),
        "textbook": textbook_figures(usual),
        "overlap": overlap_figures(shrink),
        "prediction": prediction_figures(shrink),
        "writing": [Figure(f"{usual}²: time over a plain write and sync",
                           Quantity(writing, "halolab, s"), Quantity(writing, "plain, s"),
                           at_most=1.5)],
        "threads": thread_figures(usual),
        "gpu": [against_triad(large, "gpu", "1", 0.85), against_triad(large, "gpu", "auto", None),
                Figure(f"{large}²: cuFFT's time over halolab's", Quantity(cufft),
                       Quantity(solve(large, "gpu")))],
    }
