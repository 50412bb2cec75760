"""A rank's part of the grid."""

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

    def _positions(self, in_cells: Doubles) -> Doubles:
        with _native.DefaultFloatingPoint():
            return self.lower + in_cells * ((self.upper - self.lower) / self.cells)

    def centres(self) -> Doubles:
        return self._positions(np.arange(self.begin, self.end) + 0.5)

    def ends(self) -> tuple[float, float]:
        first, last = self._positions(np.array([self.begin, self.end], float))
        return float(first), float(last)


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
