"""Writes projection_data.h5 beside this script: the velocity that projection.toml projects.

The velocity lives on cell faces. It is a vortex, which has no divergence, plus the gradient of a
known pressure.
"""

from pathlib import Path

import h5py
import numpy as np

NX, NY = 192, 96
SPACING = 1 / NY


def main() -> None:
    x_edges, y_edges = np.arange(NX + 1) * SPACING, np.arange(NY + 1) * SPACING
    x, y = x_edges[1:] - SPACING / 2, y_edges[1:] - SPACING / 2

    # Arrays have shape (ny, nx): the first index is y.
    stream = np.outer(np.sin(np.pi * y_edges), np.sin(np.pi * x_edges / 2))
    pressure = np.outer(np.cos(2 * np.pi * y), np.cos(1.5 * np.pi * x)) / 10
    velocity_x = np.diff(stream, axis=0) / SPACING
    velocity_y = -np.diff(stream, axis=1) / SPACING
    velocity_x[:, 1:-1] += np.diff(pressure, axis=1) / SPACING
    velocity_y[1:-1, :] += np.diff(pressure, axis=0) / SPACING
    divergence = (np.diff(velocity_x, axis=1) + np.diff(velocity_y, axis=0)) / SPACING

    with h5py.File(Path(__file__).with_suffix(".h5"), "w") as file:
        file["velocity_x"] = velocity_x
        file["velocity_y"] = velocity_y
        file["minus_divergence"] = -divergence
        file["pressure"] = pressure


if __name__ == "__main__":
    main()
