"""The walls in a picture of u. They are lines, so that no scaling of the image can drop one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halolab.tiles import Doubles

MOST_BLOCKS = 512  # a side: about the pixels of a figure, which bounds the number of lines
LEAST_CELLS_TO_LOSE = 128  # a side: with fewer, every cell is some pixels wide


def outline(numbers: NDArray[Any], extent: tuple[float, float, float, float]) -> Doubles:
    """The x and y of a line between unlike numbers, with NaN where it breaks off.

    The cells of a large field are joined into blocks, each with the largest of their numbers.
    """
    edges = []
    for axis, (lower, upper) in enumerate([extent[2:], extent[:2]]):
        cells = numbers.shape[axis]
        starts = np.arange(0, cells, math.ceil(cells / MOST_BLOCKS))
        numbers = np.maximum.reduceat(numbers, starts, axis)
        edges.append(lower + (upper - lower) * np.append(starts, cells) / cells)
    y, x = edges
    padded = np.pad(numbers, 1)
    j, i = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    upright = [[x[i], x[i], x[i] * np.nan], [y[j], y[j + 1], y[j] * np.nan]]
    j, i = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    level = [[x[i], x[i + 1], x[i] * np.nan], [y[j], y[j], y[j] * np.nan]]
    segments: Doubles = np.concatenate([upright, level], axis=2)
    return segments.transpose(0, 2, 1).reshape(2, -1)


def outline_walls(ax: Any, u: Doubles, regions: NDArray[np.int16] | None,
                  extent: tuple[float, float, float, float]) -> None:
    style = {"linewidth": 1, "scalex": False, "scaley": False}
    if max(u.shape) >= LEAST_CELLS_TO_LOSE and (holes := np.isnan(u)).any():
        ax.plot(*outline(holes, extent), color=ax.get_facecolor(), **style)
    if regions is not None:
        ax.plot(*outline(regions, extent), color="red", **style)
