"""The walls in a picture of u. They are lines, so that no scaling of the image can drop one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halolab.tiles import Doubles

MOST_BLOCKS = 512  # a side: about the pixels of a figure, which bounds the number of lines
LEAST_CELLS_TO_LOSE = 128  # a side: with fewer, every cell is some pixels wide


def block_starts(edges: Doubles) -> NDArray[np.intp]:
    """The first cell of each block. Only cells that are narrower than a block are joined."""
    in_blocks = (edges - edges[0]) * (MOST_BLOCKS / (edges[-1] - edges[0]))
    enters_block = np.diff(np.floor(in_blocks[:-1]), prepend=-1) > 0
    return np.flatnonzero(enters_block | (np.diff(in_blocks) > 0.99))


def outline(numbers: NDArray[Any], x: Doubles, y: Doubles) -> Doubles:
    """The x and y of a line between unlike numbers, with NaN where it breaks off.

    Narrow cells are joined into blocks, each with the largest of their numbers.
    """
    columns, rows = block_starts(x), block_starts(y)
    numbers = np.maximum.reduceat(np.maximum.reduceat(numbers, rows, 0), columns, 1)
    x, y = np.append(x[columns], x[-1]), np.append(y[rows], y[-1])
    padded = np.pad(numbers, 1)
    j, i = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    upright = [[x[i], x[i], x[i] * np.nan], [y[j], y[j + 1], y[j] * np.nan]]
    j, i = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    level = [[x[i], x[i + 1], x[i] * np.nan], [y[j], y[j], y[j] * np.nan]]
    segments: Doubles = np.concatenate([upright, level], axis=2)
    return segments.transpose(0, 2, 1).reshape(2, -1)


def outline_walls(ax: Any, u: Doubles, regions: NDArray[np.int16] | None,
                  x: Doubles, y: Doubles) -> None:
    style = {"linewidth": 1, "scalex": False, "scaley": False}
    may_lose_cells = any(np.ptp(edges) >= LEAST_CELLS_TO_LOSE * np.diff(edges).min()
                         for edges in (x, y))
    if may_lose_cells and (holes := np.isnan(u)).any():
        ax.plot(*outline(holes, x, y), color=ax.get_facecolor(), **style)
    if regions is not None:
        ax.plot(*outline(regions, x, y), color="red", **style)
