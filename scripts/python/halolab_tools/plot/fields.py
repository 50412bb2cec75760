"""Reads a field of an output or a checkpoint, at no more cells than a picture can show."""

import math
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


def read_samples(dataset: h5py.Dataset, rows: slice = slice(None),
                 columns: slice = slice(None)) -> Array:
    """Reads every n-th value of a part, so that a field far larger than memory can be drawn."""
    def thinned(indices: range) -> range:
        step = math.ceil(len(indices) / MOST_SAMPLES)
        return indices[step // 2::step]

    ny, nx = dataset.shape
    down, across = thinned(range(ny)[rows]), thinned(range(nx)[columns])
    return np.array([dataset[row, across.start:across.stop:across.step] for row in down])


def read_holes(file: h5py.File, samples: Array) -> Array:
    """Where an output's u is NaN. Fields on faces have none."""
    u = read_samples(file["u"]) if "u" in file and "status" in file.attrs else None
    if u is None or u.shape != samples.shape:
        return np.zeros(samples.shape, bool)
    return np.array(np.isnan(u))


def read_flux(file: h5py.File) -> tuple[Array, Array]:
    """Its components at cell centres, each the mean of two faces."""
    sides = slice(None, -1), slice(1, None)
    left, right = (read_samples(file["flux_x"], columns=side) for side in sides)
    bottom, top = (read_samples(file["flux_y"], rows=side) for side in sides)
    return (left + right) / 2, (bottom + top) / 2
