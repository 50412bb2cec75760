"""Reads a field of an output or a checkpoint, at no more cells than a picture can show."""

import math
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from halolab_tools.plot.canvas import PlotError

Array = NDArray[Any]

MOST_SAMPLES = 1024  # in each direction
FLUX = "flux"  # as output.fields calls the pair flux_x and flux_y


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

    def fitted(self, dataset: h5py.Dataset, cells: h5py.Dataset) -> "Window":
        """With the last face too, if the dataset lies on faces."""
        up, right = np.subtract(dataset.shape, cells.shape)
        return Window(range(self.rows.start, self.rows.stop + up),
                      range(self.columns.start, self.columns.stop + right))


def step_of(indices: range) -> int:
    return math.ceil(len(indices) / MOST_SAMPLES)


def read_samples(dataset: h5py.Dataset, window: Window | None = None) -> Array:
    """Reads every n-th value of a part, so that a field far larger than memory can be drawn."""
    window = window or Window(*map(range, dataset.shape))
    down, across = (indices[step // 2::step] for indices in (window.rows, window.columns)
                    for step in [step_of(indices)])
    return np.array([dataset[row, across.start:across.stop:across.step] for row in down])


def read_regions(file: h5py.File, window: Window) -> Array | None:
    """The highest number in each block of cells, since samples would miss a thin strip."""
    if "regions" not in file:
        return None
    rows, columns = window.rows, window.columns
    starts = np.arange(0, len(columns), step_of(columns))
    blocks = np.zeros((math.ceil(len(rows) / step_of(rows)), len(starts)))
    for index, row in enumerate(rows):
        highest = np.maximum.reduceat(file["regions"][row, columns.start:columns.stop], starts)
        block = blocks[index // step_of(rows)]
        np.maximum(block, highest, out=block)
    return blocks


def read_flux(file: h5py.File, window: Window) -> tuple[Array, Array] | None:
    """Its components at cell centres, each the mean of two faces."""
    if FLUX not in field_names(file):
        return None
    left, right = (read_samples(file["flux_x"], window.moved(0, side)) for side in (0, 1))
    bottom, top = (read_samples(file["flux_y"], window.moved(side, 0)) for side in (0, 1))
    return (left + right) / 2, (bottom + top) / 2
