"""What a picture needs from an output or a checkpoint."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from halolab_tools.plot import fields
from halolab_tools.plot.blocks import Array, Blocks
from halolab_tools.plot.canvas import PlotError
from halolab_tools.plot.fields import FLUX, Window, read_blocks

FORMAT_VERSION = 2  # of outputs and checkpoints

Zoom = tuple[float, float, float, float]  # left, right, bottom, top


@dataclass(frozen=True)
class Axis:
    label: str
    lower: float
    upper: float
    cells: int
    cuts: list[int]
    shown: range

    def at(self, index: float) -> float:
        return self.lower + (self.upper - self.lower) * index / self.cells

    def ends(self) -> tuple[float, float]:
        return self.at(self.shown.start), self.at(self.shown.stop)

    def edges_of(self, blocks: int) -> Array:
        return np.linspace(*self.ends(), blocks + 1)

    def centres_of(self, blocks: int) -> Array:
        edges = self.edges_of(blocks)
        return np.array((edges[1:] + edges[:-1]) / 2)


@dataclass(frozen=True)
class Solution:
    name: str
    status: str
    field: str
    values: Blocks
    holes: Blocks | None  # 1 in a hole and 0 elsewhere, if there is one
    # These have one value for each block of cells.
    flux: tuple[Array, Array] | None  # if the file has it
    u: Array
    regions: Array | None  # their numbers, from 1
    region_names: list[str]
    x: Axis
    y: Axis
    history: dict[str, Array]


def read_axis(file: h5py.File, name: str, column: int, ends: tuple[float, ...] | None) -> Axis:
    if f"{name}_edges" in file:
        edges = file[f"{name}_edges"]
        lower, upper, cells = edges[0], edges[-1], len(edges) - 1
        cuts = sorted(set(file["tiles"][:, column]) - {0})
        label = "rz"[column] if file.attrs.get("geometry") == "axisymmetric" else name
    else:  # a checkpoint has neither coordinates nor tiles
        cells = file["u"].shape[1 - column]
        label, lower, upper, cuts = f"{'ij'[column]} (cells)", 0, cells, []
    first, last = (np.clip((end - lower) / (upper - lower) * cells, 0, cells)
                   for end in ends or (lower, upper))
    shown = range(math.floor(first + 1e-9), math.ceil(last - 1e-9))
    if not shown:
        raise PlotError(f"--zoom leaves no cell, as {name} runs from {lower:g} to {upper:g}")
    return Axis(label, lower, upper, cells, cuts, shown)


def read_flux(file: h5py.File, window: Window) -> tuple[Array, Array] | None:
    if FLUX not in fields.field_names(file):
        return None
    x, y = (read_blocks(partial(fields.flux_along, file, axis), window).mean() for axis in "xy")
    return x, y


def read_holes(file: h5py.File, window: Window) -> Blocks:
    return read_blocks(lambda piece: fields.holes_in(file, piece).astype(float), window)


def read_regions(file: h5py.File, window: Window) -> Array | None:
    if "regions" not in file:
        return None
    return fields.region_numbers(read_blocks(partial(fields.cells_of, file["regions"]), window))


def read(path: Path, field: str | None, zoom: Zoom | None = None) -> Solution:
    with h5py.File(path, "r", locking=False) as file:
        if "halolab_version" not in file.attrs:
            raise PlotError("it was not written by halolab")
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise PlotError(f"it has the newer format {file.attrs['format_version']}")
        field = fields.chosen_field(file, field)
        x = read_axis(file, "x", 0, zoom and zoom[:2])
        y = read_axis(file, "y", 1, zoom and zoom[2:])
        window = Window(y.shown, x.shown)
        u = read_blocks(partial(fields.values_of, file, "u"), window)
        on_cells = fields.lies_on_cells(file, field)
        values = u if field == "u" else read_blocks(
            partial(fields.values_of, file, field),
            window if on_cells else window.fitted(file[field], file["u"]))
        # Fields on faces have no holes.
        has_holes = on_cells and u.count.sum() < len(y.shown) * len(x.shown)
        names = list(file["region_names"].asstr()) if "region_names" in file else []
        return Solution(path.name, file.attrs.get("status", "checkpoint"), field, values,
                        read_holes(file, window) if has_holes else None, read_flux(file, window),
                        u.mean(), read_regions(file, window), names, x, y,
                        {name: column[:] for name, column in file["history"].items()})
