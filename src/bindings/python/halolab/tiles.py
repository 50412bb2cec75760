"""A rank's part of the grid."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from halolab import _native

Doubles = NDArray[np.float64]


class TileAxis(NamedTuple):
    """One direction of the grid, of which the tile has the cells from `begin` to before `end`."""

    name: str
    cells: int
    lower: float
    upper: float
    has_default_extent: bool
    begin: int
    end: int

    def centres(self) -> Doubles:
        return positions_on(self)[0].copy()

    def ends(self) -> tuple[float, float]:
        return positions_on(self)[1]


@lru_cache(maxsize=16)
def positions_on(axis: TileAxis) -> tuple[Doubles, tuple[float, float]]:
    """The centres and the ends, which every result has, and which would slow a small solve."""
    with _native.DefaultFloatingPoint():
        spacing = (axis.upper - axis.lower) / axis.cells
        centres = axis.lower + (np.arange(axis.begin, axis.end) + 0.5) * spacing
        return centres, (axis.lower + axis.begin * spacing, axis.lower + axis.end * spacing)


class Tile(NamedTuple):
    y: TileAxis
    x: TileAxis

    @staticmethod
    def of(solver: int = 0, keys: int = 0) -> "Tile":
        """Of a solver, of an input, or of a solver as that input would update it."""
        return Tile(*(TileAxis(*axis) for axis in _native.grid(solver, keys)))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y.begin, self.y.end), slice(self.x.begin, self.x.end)

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.end - self.y.begin, self.x.end - self.x.begin
