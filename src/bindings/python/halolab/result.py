"""What a solve gives."""

import math
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halolab.arrays import blamed_on, labelled_like
from halolab.picture import outline_walls
from halolab.tiles import Doubles, OnTile, Tile

RegionNumbers = NDArray[np.int16] | None


@dataclass(frozen=True, eq=False)
class Result(OnTile):
    """One solve. All but the arrays is the same on every rank, and is named as in a report."""

    u: Doubles = field(repr=False)
    """At the centres of the cells, with the shape (ny, nx). It is NaN in holes."""
    x: Doubles = field(repr=False)
    """The centres of u's columns."""
    y: Doubles = field(repr=False)
    """The centres of u's rows."""
    extent: tuple[float, float, float, float] = field(repr=False)
    """The left, right, bottom and top edges of u."""
    status: str
    """converged, roundoff, completed, not-converged or diverged."""
    method: str
    iterations: int
    residual: float
    """The largest in any cell."""
    accuracy: dict[str, float | None]
    """Bounds on the relative errors of "u" and of any "flow"; None where unknown."""
    outflow: dict[str, float]
    """What leaves through each side."""
    flows: dict[str, float]
    """What leaves through each region, and each part of a side."""
    source_total: float
    reaction_total: float
    mean_removed: float
    """From f, where nothing fixes the level of u."""
    spoilt_by_roundoff: bool
    """Whether round-off has kept u far from the accuracy that was asked for."""
    warnings: list[str]
    """The texts of this solve's RuntimeWarnings."""
    _tile: Tile = field(repr=False)
    _regions: RegionNumbers = field(repr=False)

    @property
    def solved(self) -> bool:
        """Whether u is as accurate as was asked, or as doubles allow."""
        return self.status in ("converged", "roundoff")

    def to_xarray(self, like: Any = None) -> Any:
        """A copy of u as a DataArray, with the dimensions ("y", "x") and the cells' centres.

        A graded direction also has its cells' widths, as the coordinate x_width or y_width.
        With `like`, a DataArray or an Array of one, it has the dimensions, coordinates and
        directions of that instead.
        """
        if like is not None:
            with blamed_on("like"):
                return labelled_like(like, self.u, self._tile).rename("u")
        import xarray
        coordinates: dict[str, Any] = {}
        for axis, degrees in zip(self._tile, ("degrees_north", "degrees_east")):
            attributes = {"units": degrees} if axis.in_degrees else {}
            coordinates[axis.name] = axis.name, axis.centres(), attributes
            if axis.graded_edges:
                coordinates[f"{axis.name}_width"] = axis.name, np.diff(axis.edges())
        return xarray.DataArray(self.u.copy(), coordinates, ("y", "x"), name="u")

    def plot(self, file: str | PathLike[str] | None = None, ax: Any = None) -> Any:
        """Draws u with matplotlib, on `ax` or a new figure, and returns the axes.

        Regions are outlined in red, and holes are blank. With a `file`, it saves the figure there,
        and needs no display.
        """
        if ax is None and file is None:
            from matplotlib import pyplot
            ax = pyplot.figure().subplots()
        elif ax is None:
            from matplotlib.figure import Figure
            ax = Figure().subplots()
        if any(axis.graded_edges for axis in self._tile):
            image = ax.pcolormesh(self.x_edges, self.y_edges, self.u, rasterized=True)
            ax.set_aspect("equal")
        else:
            image = ax.imshow(self.u, origin="lower", extent=self.extent)
        outline_walls(ax, self.u, self._regions, self.x_edges, self.y_edges)
        x, y = ("longitude", "latitude") if self._tile.x.in_degrees else ("x", "y")
        steps = "1 iteration" if self.iterations == 1 else f"{self.iterations} iterations"
        ax.set(xlabel=x, ylabel=y, title=f"{self.status} in {steps}")
        # A flat picture would be dwarfed by a bar of the full height.
        ax.figure.colorbar(image, ax=ax, label="u", shrink=np.clip(ax.get_data_ratio(), 0.4, 1))
        if file is not None:
            ax.figure.savefig(file, bbox_inches="tight")
        return ax


def result_of(report: dict[str, Any], u: Doubles, tile: Tile, regions: RegionNumbers,
              warnings: list[str]) -> Result:
    return Result(
        u=u, x=tile.x.centres(), y=tile.y.centres(), extent=(*tile.x.ends(), *tile.y.ends()),
        status=report["status"], method=report["method"],
        iterations=int(report["iterations"]), residual=report["residual"]["max"],
        accuracy={key: bound if math.isfinite(bound) else None
                  for key, bound in report["accuracy"].items()},
        outflow=report["outflow"], flows=report.get("flows", {}),
        source_total=report["source_total"],
        reaction_total=report["reaction_total"], mean_removed=report["mean_removed"],
        spoilt_by_roundoff=bool(report["spoilt_by_roundoff"]),
        warnings=warnings + [line for line in report["warning"].split("\n") if line],
        _tile=tile, _regions=regions)
