"""The figures of CG with aggregation, on fields of k like those of real materials."""

from dataclasses import replace
from functools import partial

from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.media import Medium
from halolab_tools.benchmark.sides import Sides

RACED = "disc", "two phases", "smooth log-normal", "rough log-normal", "random cells"


def flow(medium: Medium, how: str = "ranks") -> Side:
    return Side(f"cg: {medium} ({how})", partial(Sides.flow, medium=medium, how=how),
                warm_bytes=max(Side.warm_bytes, 160 * medium.cells**2))


def raced_media(cells: int, seed: int) -> list[Medium]:
    return [Medium(name, cells, seed) for name in RACED]


def media_figures(cells: int, seed: int) -> list[Figure]:
    media = raced_media(cells, seed)
    ratios = [Figure(f"{medium}: time of hypre over cg",
                     Quantity(Side(f"hypre {medium}", partial(Sides.hypre_flow, medium=medium))),
                     Quantity(flow(medium)), at_least=1.5, goal=5) for medium in media]
    mean = replace(ratios[0], title="the geometric mean of those", at_least=2.5,
                   averaged_with=tuple(ratios[1:]))
    # The range of u is 1, and hypre's u is not tested.
    return [*ratios, mean, *(
        Figure(f"{medium}: largest difference from hypre's u", Quantity(
            Side(f"difference from hypre {medium}", partial(Sides.flow_difference, medium=medium),
                 once=True), "largest"), at_most=1e-5, checks_answer=True) for medium in media)]


def against_earlier(cells: int, seed: int) -> list[Figure]:
    return [Figure(f"{medium}: time of the earlier commit over ours",
                   Quantity(flow(medium, "earlier")), Quantity(flow(medium)),
                   at_least=2 if medium.field == "random cells" else 1.5)
            for medium in raced_media(cells, seed)]


def iteration_figures(cells: int, seed: int) -> list[Figure]:
    """1.5 times the limits that the tests set at 256², which have none for labyrinths."""
    limits = {"disc": 25, "checkerboard": 25, "layers": 25, "two phases": 25,
              "two phases at 1e9": 25, "pores": 25, "rough log-normal": 40, "random cells": 40,
              "maze": None, "leaky maze": None, "spiral": None, "leaky spiral": None}
    return [Figure(f"{medium}: iterations", Quantity(
        Side(f"iterations on {medium}", partial(Sides.flow, medium=medium), once=True),
        "iterations"), at_most=1.5 * limit if limit else None)
        for name, limit in limits.items() for medium in [Medium(name, cells, seed)]]


def scaling_figures(small: int, large: int, seed: int) -> list[Figure]:
    return [Figure(f"time a cell on {many} over {small}²", Quantity(flow(many), "ns a cell"),
                   Quantity(flow(few), "ns a cell"), at_most=1.3)
            for few, many in zip(raced_media(small, seed), raced_media(large, seed))]


def memory_figures(cells: int, seed: int) -> list[Figure]:
    most_bytes = {"two phases": 150, "random cells": 130}
    figures = []
    for medium in raced_media(cells, seed):
        memory = Side(f"peak memory {medium}", partial(Sides.flow_memory, medium=medium), once=True)
        figures += [Figure(f"{medium}: bytes a cell", Quantity(memory, "bytes a cell"),
                           at_most=most_bytes.get(medium.field)),
                    Figure(f"{medium}: the estimate's % from the peak",
                           Quantity(memory, "error, %"), at_most=20)]
    return figures
