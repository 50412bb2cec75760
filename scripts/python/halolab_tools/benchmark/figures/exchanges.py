"""The figures of halo exchanges, and of the workloads that imitate other codes."""

from dataclasses import replace
from functools import partial

from halolab_tools.benchmark import by_hand, exchanges, workloads
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.figures.iterative import kernels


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
