"""What a picture needs from an output or a checkpoint."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py

from halolab_tools.plot import fields
from halolab_tools.plot.blocks import Array, Blocks
from halolab_tools.plot.canvas import PlotError
from halolab_tools.plot.fields import FLUX, Window, read_blocks
from halolab_tools.plot.grid_axis import Axis, BlockAxis, read_axis

FORMAT_VERSION = 2  # of outputs and checkpoints

Zoom = tuple[float, float, float, float]  # left, right, bottom, top


@dataclass(frozen=True)
class Solution:
    name: str
    status: str
    field: str
    values: Blocks
    places: tuple[BlockAxis, BlockAxis]  # of those, along x and y
    holes: Blocks | None  # 1 in a hole and 0 elsewhere, if there is one
    # These have one value for each block of cells.
    flux: tuple[Array, Array] | None  # if the file has it
    u: Array
    regions: Array | None  # their numbers, from 1
    region_names: list[str]
    x: Axis
    y: Axis
    is_sphere: bool
    history: dict[str, Array]


def blocks_of(read: fields.Reader, x: Axis, y: Axis) -> Blocks:
    return read_blocks(read, Window(y.shown, x.shown), (y.blocks.starts, x.blocks.starts))


def read_values(file: h5py.File, field: str, x: Axis,
                y: Axis) -> tuple[Blocks, tuple[BlockAxis, BlockAxis]]:
    """With the last face too, if the field lies on faces."""
    shape = file["u" if field == FLUX else field].shape
    up, right = shape[0] > y.cells, shape[1] > x.cells
    columns, rows = x.blocks_for(on_faces=right), y.blocks_for(on_faces=up)
    values = read_blocks(partial(fields.values_of, file, field),
                         Window(y.shown, x.shown).grown(up, right), (rows.starts, columns.starts))
    return values, (columns, rows)


def read_flux(file: h5py.File, x: Axis, y: Axis) -> tuple[Array, Array] | None:
    if FLUX not in fields.field_names(file):
        return None
    along_x, along_y = (blocks_of(partial(fields.flux_along, file, axis), x, y).mean()
                        for axis in "xy")
    return along_x, along_y


def read_holes(file: h5py.File, x: Axis, y: Axis) -> Blocks:
    return blocks_of(lambda piece: fields.holes_in(file, piece).astype(float), x, y)


def read_regions(file: h5py.File, x: Axis, y: Axis) -> Array | None:
    if "regions" not in file:
        return None
    return fields.region_numbers(blocks_of(partial(fields.cells_of, file["regions"]), x, y))


def read(path: Path, field: str | None, zoom: Zoom | None = None) -> Solution:
    with h5py.File(path, "r", locking=False) as file:
        if "halolab_version" not in file.attrs:
            raise PlotError("it was not written by halolab")
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise PlotError(f"it has the newer format {file.attrs['format_version']}")
        field = fields.chosen_field(file, field)
        x = read_axis(file, "x", zoom and zoom[:2])
        y = read_axis(file, "y", zoom and zoom[2:])
        values, places = read_values(file, field, x, y)
        u = values if field == "u" else blocks_of(partial(fields.values_of, file, "u"), x, y)
        # Fields on faces have no holes.
        on_cells = fields.lies_on_cells(file, field)
        has_holes = on_cells and u.count.sum() < len(y.shown) * len(x.shown)
        names = list(file["region_names"].asstr()) if "region_names" in file else []
        return Solution(path.name, file.attrs.get("status", "checkpoint"), field, values, places,
                        read_holes(file, x, y) if has_holes else None, read_flux(file, x, y),
                        u.mean(), read_regions(file, x, y), names, x, y,
                        file.attrs.get("geometry") == "spherical",
                        {name: column[:] for name, column in file["history"].items()})
