"""The grids and tiles of a sweep's points, where they depend on what the input holds."""

from collections.abc import Sequence
from dataclasses import replace

from halolab_tools.sweep.job import Sweep
from halolab_tools.sweep.plan import ranks_that_fit
from halolab_tools.sweep.points import (
    CELLS, TILES, Pair, Point, Settings, SweepError, explicit_shape, last_wins, rank_counts,
    tile_shape)


def strong_rank_counts(sweep: Sweep, asked: Sequence[int], settings: Settings) -> Sequence[int]:
    """With land, a shape such as 4x2 also fits fewer ranks than it has tiles."""
    if not (asked and explicit_shape(settings.get(TILES, "")) and sweep.input.has_land(settings)):
        return rank_counts(asked, settings)
    if counts := ranks_that_fit(sweep, settings, asked):
        return counts
    raise SweepError(f"tiles {settings[TILES]} fit none of --ranks; each tile with an active cell "
                     "needs a rank, and each rank a tile")


def grown(sweep: Sweep, point: Point, cells: Pair) -> Point:
    """The point for weak scaling, whose grid has so many cells for each rank."""
    tiles = point.settings.get(TILES, "auto")
    px, py = tile_shape(tiles, point.ranks)
    # With land, halolab cuts the grid into more tiles than ranks, and drops some.
    shape = tiles if sweep.input.has_land(point.settings) else f"{px}x{py}"
    return replace(point, settings=last_wins([
        *point.settings.items(), (CELLS, f"[{cells[0] * px}, {cells[1] * py}]"), (TILES, shape)]))
