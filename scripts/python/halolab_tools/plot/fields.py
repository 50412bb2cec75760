"""Reads a field of an output or a checkpoint, in no more blocks than a picture can show."""

from collections.abc import Callable
from dataclasses import dataclass

import h5py
import numpy as np

from halolab_tools.plot.blocks import Array, Blocks, pieces
from halolab_tools.plot.canvas import PlotError

FLUX = "flux"  # as output.fields calls the pair flux_x and flux_y
LARGEST_ON_BAR = 1e300  # matplotlib's own arithmetic overflows not far beyond


def field_names(file: h5py.File) -> list[str]:
    names = [name for name, item in file.items()
             if isinstance(item, h5py.Dataset) and item.ndim == 2 and name != "tiles"]
    return sorted([*names, FLUX]) if {"flux_x", "flux_y"} <= set(names) else names


def chosen_field(file: h5py.File, asked: str | None) -> str:
    names = field_names(file)
    field = asked or ("u" if "u" in names or not names else names[0])
    if field not in names:
        raise PlotError(f"it has no field {field}, only: {', '.join(names)}")
    return field


@dataclass(frozen=True)
class Window:
    rows: range
    columns: range

    def moved(self, up: int, right: int) -> "Window":
        return Window(range(self.rows.start + up, self.rows.stop + up),
                      range(self.columns.start + right, self.columns.stop + right))

    def grown(self, up: int, right: int) -> "Window":
        return Window(range(self.rows.start, self.rows.stop + up),
                      range(self.columns.start, self.columns.stop + right))


Reader = Callable[[Window], Array]  # gives a value for each cell of a window


def cells_of(dataset: h5py.Dataset, window: Window) -> Array:
    rows, columns = window.rows, window.columns
    return np.asarray(dataset[rows.start:rows.stop, columns.start:columns.stop], dtype=float)


def read_blocks(read: Reader, window: Window, starts: tuple[Array, Array]) -> Blocks:
    """Reads every cell, a piece at a time, so that a field far larger than memory can be drawn.

    The blocks begin at these rows and columns of the window.
    """
    blocks = Blocks.empty(*map(len, starts))
    for rows, columns in pieces(len(window.rows), len(window.columns)):
        piece = Window(rows, columns).moved(window.rows.start, window.columns.start)
        blocks.add(read(piece), *(
            np.searchsorted(firsts, np.arange(part.start, part.stop), side="right") - 1
            for part, firsts in zip((rows, columns), starts)))
    return blocks


def flux_along(file: h5py.File, axis: str, window: Window) -> Array:
    """At cell centres, each the mean of two faces."""
    beyond = window.moved(0, 1) if axis == "x" else window.moved(1, 0)
    faces = file[f"flux_{axis}"]
    return np.asarray((cells_of(faces, window) + cells_of(faces, beyond)) / 2)


def holes_in(file: h5py.File, window: Window) -> Array:
    return np.asarray(np.isnan(cells_of(file["u"], window)))


def lies_on_cells(file: h5py.File, field: str) -> bool:
    return field == FLUX or bool(file[field].shape == file["u"].shape)


def values_of(file: h5py.File, field: str, window: Window) -> Array:
    """NaN in a hole, and infinite wherever else a colour bar has no place for the value."""
    values = (np.hypot(flux_along(file, "x", window), flux_along(file, "y", window))
              if field == FLUX else cells_of(file[field], window))
    values[~(np.abs(values) <= LARGEST_ON_BAR)] = np.inf
    if lies_on_cells(file, field):
        values[holes_in(file, window)] = np.nan
    return values


def region_numbers(blocks: Blocks) -> Array:
    """Each block's highest, unless a lower one is the thin feature, like a gap between regions."""
    return np.where(blocks.shown() == blocks.low, blocks.low, blocks.high)
