"""The curve that `halolab plan` predicts for each series of a sweep."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace

from halolab_tools.speedup import Row, cores_of
from halolab_tools.sweep.grids import grown
from halolab_tools.sweep.job import Job, Sweep
from halolab_tools.sweep.plan import grid_cells, plan_curve
from halolab_tools.sweep.points import TILES, Point, explicit_shape

# `plan` looks at every cell of a grid with land, so a weak curve ends where that gets slow.
MOST_CELLS_WITH_LAND = 2**26
KEPT = ("cells", "method", "mode", "eager_limit", "premises", "curve", "warnings")


def ranks_a_node(jobs: Sequence[Job], rows: Sequence[Row]) -> int:
    """As in the points that spanned nodes, or else one for each CPU of a node."""
    loads = [math.ceil(cores_of(row) / row["nodes"]) for row in rows if row["nodes"]]
    if any((row["nodes"] or 0) > 1 for row in rows):
        return int(max(loads))
    cpus = [report["machine"]["cpus"] for job in jobs if "machine" in (report := job.report())]
    return int(max([*loads, *cpus], default=os.cpu_count() or 1))


def weak_curve(sweep: Sweep, point: Point, counts: Sequence[int], options: Sequence[str]) -> Row:
    """Each count has a grid of its own."""
    cells = grid_cells(sweep, point.settings)
    if sweep.input.has_land(point.settings):
        most = max(point.ranks, MOST_CELLS_WITH_LAND // math.prod(cells))
        counts = [count for count in counts if count <= most]
    reports = [plan_curve(sweep, grown(sweep, replace(point, ranks=count), cells).settings,
                          [count], options) for count in counts]
    return {**reports[-1], "cells": cells, "curve": [each["curve"][0] for each in reports]}


def predict(sweep: Sweep, points: Sequence[Point], weak: bool, most_ranks: int,
            options: Sequence[str]) -> list[Row]:
    """The points have the input's grid, even for weak scaling."""
    powers = (2**exponent for exponent in range(most_ranks.bit_length()))
    counts = sorted({*powers, most_ranks, *(point.ranks for point in points)})
    curves = []
    for series, point in {point.series: point for point in points}.items():
        if explicit_shape(point.settings.get(TILES, "")):  # which does not fit other counts
            point = replace(point, settings={**point.settings, TILES: "auto"})
        report = (weak_curve(sweep, point, counts, options) if weak
                  else plan_curve(sweep, point.settings, counts, options))
        curves.append({"series": series, **{key: report[key] for key in KEPT}})
    return curves
