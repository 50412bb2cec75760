"""The figures of CG with aggregation, on fields of k like those of real materials."""

from dataclasses import replace
from functools import partial

from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.media import Medium
from halolab_tools.benchmark.sides import Sides


def flow(medium: Medium) -> Side:
    return Side(f"cg: {medium}", partial(Sides.flow, medium=medium))


def media_figures(cells: int) -> list[Figure]:
    media = [Medium(name, cells) for name in (
        "disc", "two phases", "smooth log-normal", "rough log-normal", "random cells")]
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
