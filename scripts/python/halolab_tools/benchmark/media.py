"""Coefficients like those of real materials, and a flow through them from left to right."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from halolab_tools.benchmark.labyrinths import maze, spiral

Array = NDArray[Any]

USUAL_SEED = 1
USUAL_CELLS = 1024

INPUT = """\
[grid]
cells = [{cells}, {cells}]

[equation]
source = 0
coefficient = {{ file = "{file}", dataset = "k" }}

[boundary]
left = {{ value = 1 }}
bottom = {{ type = "neumann" }}
top = {{ type = "neumann" }}

[solver]
method = "cg"

[output]
file = ""
"""


def noise(cells: int, seed: int, width: float) -> Array:
    """Under a Gaussian `width` cells wide, with a mean of 0 and a variance of 1."""
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(cells, cells)))
    waves = np.hypot.outer(np.fft.fftfreq(cells, 1), np.fft.rfftfreq(cells, 1))
    smooth = np.fft.irfft2(white * np.exp(-2 * (np.pi * width * waves) ** 2), (cells, cells))
    return np.array(smooth / smooth.std())


def log_normal(cells: int, seed: int, deviation: float, width: float) -> Array:
    return np.array(np.exp(deviation * noise(cells, seed, width)))


def centres(cells: int) -> Array:
    return (np.arange(cells) + 0.5) / cells


def disc(cells: int) -> Array:
    return np.where(np.hypot.outer(centres(cells) - 0.53, centres(cells) - 0.47) < 0.23, 1e3, 1.0)


def stripes(cells: int, count: int) -> Array:
    return np.array((count * centres(cells)).astype(int) % 2 == 1)


def checkerboard(cells: int) -> Array:
    return np.where(np.not_equal.outer(stripes(cells, 7), stripes(cells, 7)), 1e3, 1.0)


# Each takes the cells along a side, and a seed.
FIELDS: dict[str, Callable[[int, int], Array]] = {
    "disc": lambda n, _: disc(n),
    "checkerboard": lambda n, _: checkerboard(n),
    "layers": lambda n, _: np.tile(np.where(stripes(n, 23), 1e3, 1.0), (n, 1)),
    "two phases": lambda n, seed: np.where(noise(n, seed, 4) > 0, 1e4, 1.0),
    "two phases at 1e9": lambda n, seed: np.where(noise(n, seed, 4) > 0, 1e9, 1.0),
    "pores": lambda n, seed: np.where(noise(n, seed, 4) > -0.3, 1.0, 0.0),
    "smooth log-normal": lambda n, seed: log_normal(n, seed, 2, 8),
    "rough log-normal": lambda n, seed: log_normal(n, seed, 3, 1.5),
    "random cells": lambda n, seed: 10 ** np.random.default_rng(seed).uniform(-3, 3, (n, n)),
    "maze": lambda n, seed: np.where(maze(n, seed), 0.0, 1.0),
    "leaky maze": lambda n, seed: np.where(maze(n, seed), 1e-6, 1.0),
    "spiral": lambda n, _: np.where(spiral(n), 0.0, 1.0),
    "leaky spiral": lambda n, _: np.where(spiral(n), 1e-6, 1.0),
}


@dataclass(frozen=True)
class Medium:
    field: str
    cells: int
    seed: int = USUAL_SEED

    def __str__(self) -> str:
        seed = "" if self.seed == USUAL_SEED else f" (seed {self.seed})"
        return f"{self.field} {self.cells}²{seed}"

    def files_in(self, folder: Path) -> tuple[Path, Path]:
        """halolab's input, and the same k as raw doubles. They are written when first asked for."""
        stem = folder / f"{self.field.replace(' ', '-')}-{self.cells}-{self.seed}"
        case, data, raw = (stem.with_suffix(suffix) for suffix in (".toml", ".h5", ".raw"))
        if not case.exists():
            k = FIELDS[self.field](self.cells, self.seed)
            k.tofile(raw)
            with h5py.File(data, "w") as file:
                file["k"] = k
            case.write_text(INPUT.format(cells=self.cells, file=data.name))
        return case, raw
