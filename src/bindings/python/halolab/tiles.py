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
    graded_edges: bytes
    """The whole grid's, as doubles, or none if the cells are equal. Bytes keep their hash."""
    has_default_extent: bool
    in_degrees: bool
    was_reversed: bool
    """Whether it came from a coordinate that runs the other way."""
    begin: int
    end: int

    def centres(self) -> Doubles:
        return positions_on(self)[0].copy()

    def ends(self) -> tuple[float, float]:
        return positions_on(self)[2]

    def edges(self) -> Doubles:
        return positions_on(self)[1].copy()


@lru_cache(maxsize=16)
def positions_on(axis: TileAxis) -> tuple[Doubles, Doubles, tuple[float, float]]:
    """The centres, the edges and the ends. Working them out would slow every small solve."""
    with _native.DefaultFloatingPoint():
        if axis.graded_edges:
            edges = np.frombuffer(axis.graded_edges)[axis.begin:axis.end + 1]
            centres = edges[:-1] + 0.5 * np.diff(edges)
        else:
            spacing = (axis.upper - axis.lower) / axis.cells
            indices = np.arange(axis.begin, axis.end + 1)
            edges = np.where(indices < axis.cells, axis.lower + indices * spacing, axis.upper)
            centres = axis.lower + (indices[:-1] + 0.5) * spacing
        return centres, edges, (float(edges[0]), float(edges[-1]))


class Tile(NamedTuple):
    y: TileAxis
    x: TileAxis

    @staticmethod
    def of(solver: int = 0, keys: int = 0) -> "Tile":
        """Of a solver, of an input, or of a solver as that input would update it."""
        return Tile(*(TileAxis(*axis) for axis in _native.grid(solver, keys)))

    @property
    def was_reversed(self) -> bool:
        return self.y.was_reversed or self.x.was_reversed

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y.begin, self.y.end), slice(self.x.begin, self.x.end)

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.end - self.y.begin, self.x.end - self.x.begin


class OnTile:
    """A solver or a result. Its edges are copied only for a caller who asks."""

    _tile: Tile

    @property
    def x_edges(self) -> Doubles:
        """The edges of the tile's columns."""
        return self._tile.x.edges()

    @property
    def y_edges(self) -> Doubles:
        """The edges of the tile's rows."""
        return self._tile.y.edges()
