"""Writes streamfunction_data.nc beside this script: the vorticity that streamfunction.toml inverts.

It is that of a known streamfunction, between made-up continents. As in ERA5, the latitudes descend
from pole to pole, and the values are in single precision.
"""

from pathlib import Path
from typing import Any

import numpy as np
import xarray

RADIUS = 6.371e6
STEP = 1e-4  # of the differences, in radii


def depth(points: Any) -> Any:
    """Negative on land. It depends only on a point's direction from the centre."""
    x, y, z = np.moveaxis(points, -1, 0) / np.linalg.norm(points, axis=-1)
    return np.tanh(0.6 + np.sin(4 * x + 2 * z) * np.cos(3 * y - z) + 0.4 * np.sin(5 * z + 3 * y))


def stream(points: Any) -> Any:
    """Gyres that come to rest at the coasts."""
    return 1e5 * depth(points)**2 * np.sin(4 * points[..., 2] / np.linalg.norm(points, axis=-1))


def main() -> None:
    latitude, longitude = np.linspace(90, -90, 181), np.arange(360.0)
    east, north = np.meshgrid(np.radians(longitude), np.radians(latitude))
    points = np.dstack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    land = depth(points) < 0
    # The Laplacian in space is that on the sphere, for what does not vary along the radius.
    vorticity = sum(stream(points + step) - 2 * stream(points) + stream(points - step)
                    for step in STEP * np.eye(3)) / (STEP * RADIUS)**2

    plane = "latitude", "longitude"
    xarray.Dataset(
        {"vo": (("time", *plane), [np.where(land, np.nan, vorticity)], {"units": "s-1"}),
         "lsm": (plane, land),
         "psi": (plane, np.where(land, 0, stream(points)))},
        {"latitude": ("latitude", latitude, {"units": "degrees_north"}),
         "longitude": ("longitude", longitude, {"units": "degrees_east"})},
    ).astype("float32").to_netcdf(Path(__file__).with_suffix(".nc"), format="NETCDF4")


if __name__ == "__main__":
    main()
