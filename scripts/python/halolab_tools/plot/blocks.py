"""A field in fewer blocks than it has cells, such that thin features still show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Ufunc = Any  # numpy's own annotations lack reduceat

MOST_BLOCKS = 1024  # in each direction
CELLS_AT_ONCE = 1 << 19  # which bounds the memory, whatever the size of the field
SURROUNDINGS = 15  # blocks along a side of the square in which specks are counted


def even_starts(cells: int) -> Array:
    """The first cell of each block."""
    return np.arange(0, cells, math.ceil(cells / MOST_BLOCKS))


def pieces(rows: int, columns: int) -> Iterator[tuple[range, range]]:
    """Parts of a field that are small enough to read whole."""
    width = min(columns, CELLS_AT_ONCE)
    height = CELLS_AT_ONCE // width
    for row in range(0, rows, height):
        for column in range(0, columns, width):
            yield range(rows)[row:row + height], range(columns)[column:column + width]


def combined(operation: Ufunc, values: Array, starts: tuple[Array, Array]) -> Array:
    """One value for each rectangle, which runs from its first row and column to the next."""
    rows, columns = starts
    return np.asarray(operation.reduceat(operation.reduceat(values, columns, axis=1), rows))


def over_squares(operation: Ufunc, values: Array, width: int) -> Array:
    """Combines each value with the others of the square around it."""
    result = np.pad(values, width // 2, mode="symmetric")
    for axis in 0, 1:
        result = operation.reduce(sliding_window_view(result, width, axis), axis=-1)
    return np.asarray(result)


def ridges(values: Array) -> Array:
    """The height of whatever stands out and is under three blocks wide: the top-hat transform."""
    extended = np.pad(values, 1, mode="edge")  # or the upper end of a slope would stand out
    without = over_squares(np.fmax, over_squares(np.fmin, extended, 3), 3)
    return np.asarray(values - without[1:-1, 1:-1])


def thin_peaks(high: Array, mean: Array, count: Array) -> Array:
    """How far each block's highest cell stands out as part of a thin feature, or else 0.

    On a slope or in noise the blocks around have such a cell too. Specks count only where they
    are few, since each fills a whole block, and many would hide what lies between them.
    """
    height = ridges(high)
    stands_out = height > (high - mean) / 2
    is_line = ridges(mean) * np.sqrt(count) >= height / 2  # as many cells as half a block's side
    is_rare = over_squares(np.add, stands_out.astype(int), SURROUNDINGS) <= 2 * SURROUNDINGS
    return np.where(stands_out & (is_line | is_rare), height, 0)


@dataclass(frozen=True)
class Blocks:
    """What is known of the cells of each block. NaNs do not count."""

    low: Array
    high: Array
    total: Array
    count: Array

    @staticmethod
    def empty(rows: int, columns: int) -> "Blocks":
        """So many blocks, whose cells `add` then brings piece by piece."""
        shape = rows, columns
        return Blocks(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape),
                      np.zeros(shape))

    def add(self, values: Array, rows: Array, columns: Array) -> None:
        """`rows` and `columns` say in which row and column of blocks those of the values lie."""
        down, across = (np.unique(each, return_index=True)[1] for each in (rows, columns))
        here = np.s_[rows[0]:rows[-1] + 1, columns[0]:columns[-1] + 1]
        counted = ~np.isnan(values)

        def update(kept: Array, operation: Ufunc, new: Array) -> None:
            kept[here] = operation(kept[here], combined(operation, new, (down, across)))

        update(self.low, np.fmin, values)
        update(self.high, np.fmax, values)
        update(self.total, np.add, np.where(counted, values, 0))
        update(self.count, np.add, counted.astype(float))

    def merged(self, starts: tuple[Array, Array]) -> "Blocks":
        """Into larger ones, which begin at these rows and columns."""
        return Blocks(combined(np.fmin, self.low, starts), combined(np.fmax, self.high, starts),
                      combined(np.add, self.total, starts), combined(np.add, self.count, starts))

    def mean(self) -> Array:
        return np.asarray(self.total / np.where(self.count > 0, self.count, np.nan))

    def shown(self) -> Array:
        """The mean, except where a thin feature crosses a block: there, that feature's value."""
        mean = self.mean()
        with np.errstate(invalid="ignore"):  # a block with an infinite cell stays infinite
            up = thin_peaks(self.high, mean, self.count)
            down = thin_peaks(-self.low, -mean, self.count)
        return np.select([~np.isfinite(mean), down > up, up > 0], [mean, self.low, self.high], mean)
