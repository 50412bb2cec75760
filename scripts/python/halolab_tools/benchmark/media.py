"""Coefficients like those of real materials, and a flow through them from left to right."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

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


def noise(cells: int, width: float) -> Array:
    """Under a Gaussian `width` cells wide, with a mean of 0 and a variance of 1."""
    white = np.fft.rfft2(np.random.default_rng(1).normal(size=(cells, cells)))
    waves = np.hypot.outer(np.fft.fftfreq(cells, 1), np.fft.rfftfreq(cells, 1))
    smooth = np.fft.irfft2(white * np.exp(-2 * (np.pi * width * waves) ** 2), (cells, cells))
    return np.array(smooth / smooth.std())


def log_normal(cells: int, deviation: float, width: float) -> Array:
    return np.array(np.exp(deviation * noise(cells, width)))


def centres(cells: int) -> Array:
    return (np.arange(cells) + 0.5) / cells


def disc(cells: int) -> Array:
    return np.where(np.hypot.outer(centres(cells) - 0.53, centres(cells) - 0.47) < 0.23, 1e3, 1.0)


def stripes(cells: int, count: int) -> Array:
    return np.array((count * centres(cells)).astype(int) % 2 == 1)


FIELDS: dict[str, Callable[[int], Array]] = {
    "disc": disc,
    "checkerboard": lambda n: np.where(np.not_equal.outer(stripes(n, 7), stripes(n, 7)), 1e3, 1.0),
    "layers": lambda n: np.tile(np.where(stripes(n, 23), 1e3, 1.0), (n, 1)),
    "two phases": lambda n: np.where(noise(n, 4) > 0, 1e4, 1.0),
    "two phases at 1e9": lambda n: np.where(noise(n, 4) > 0, 1e9, 1.0),
    "pores": lambda n: np.where(noise(n, 4) > -0.3, 1.0, 0.0),
    "smooth log-normal": lambda n: log_normal(n, 2, 8),
    "rough log-normal": lambda n: log_normal(n, 3, 1.5),
    "random cells": lambda n: 10 ** np.random.default_rng(1).uniform(-3, 3, (n, n)),
}


@dataclass(frozen=True)
class Medium:
    field: str
    cells: int

    def __str__(self) -> str:
        return f"{self.field} {self.cells}²"

    def files_in(self, folder: Path) -> tuple[Path, Path]:
        """halolab's input, and the same k as raw doubles. They are written when first asked for."""
        stem = folder / f"{self.field.replace(' ', '-')}-{self.cells}"
        case, data, raw = (stem.with_suffix(suffix) for suffix in (".toml", ".h5", ".raw"))
        if not case.exists():
            k = FIELDS[self.field](self.cells)
            k.tofile(raw)
            with h5py.File(data, "w") as file:
                file["k"] = k
            case.write_text(INPUT.format(cells=self.cells, file=data.name))
        return case, raw
