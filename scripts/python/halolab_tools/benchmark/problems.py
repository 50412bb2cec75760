"""The problems that are timed. Each is an example of inputs/, with some of its keys changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

Settings = Mapping[str, object]


@dataclass(frozen=True)
class Problem:
    name: str
    example: str
    settings: Settings = field(default_factory=dict, compare=False)
    iterative_method: str = "multigrid"  # the one that `auto` takes where it takes no direct solve
    tolerance: float = 1e-8  # the example's

    def __str__(self) -> str:
        return self.name

    def settings_in(self, folder: Path, cells: int) -> Settings:
        if self != ROUGH:
            return self.settings
        return {"equation.source": {"file": str(noise_files(folder, cells)[0]), "dataset": "f"}}


BENCHMARK = Problem("benchmark", "benchmark")
ROUGH = Problem("rough source", "benchmark")
CHARGES = Problem("charges", "charges")
SELF_GRAVITY = Problem("self_gravity", "self_gravity")
DISC = Problem("disc", "disc", iterative_method="cg", tolerance=1e-5)
LAYERS = Problem("layers", "charges", {
    "equation.coefficient": "y < 0.2 ? 1 : y < 0.4 ? 1000 : y < 0.6 ? 10 : y < 0.8 ? 300 : 3"},
    iterative_method="cg")
R_Z = Problem("r-z", "charges", {"grid.geometry": "axisymmetric"}, iterative_method="cg")


def noise_files(folder: Path, cells: int) -> tuple[Path, Path]:
    """The rough source in HDF5, and as raw doubles. They are written when first asked for."""
    data, raw = folder / f"noise-{cells}.h5", folder / f"noise-{cells}.raw"
    if not data.exists():
        noise = np.random.default_rng(1).uniform(-4, 4, (cells, cells))
        noise.tofile(raw)
        with h5py.File(data, "w") as file:
            file["f"] = noise
    return data, raw
