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
# Its source has no mean on any cells, since every row holds whole waves.
CHANNEL = Problem("channel", "charges", {
    "equation.source": "sin(2*pi*x)*exp(y) + cos(6*pi*x)*y^2",
    "boundary": {"left": {"type": "periodic"}, "right": {"type": "periodic"},
                 "bottom": {"type": "neumann"}, "top": {"type": "neumann"}}})
# Its middle rows are 31 times as high as those at the walls.
GRADED_CHANNEL = Problem("graded channel", "charges", {
    **CHANNEL.settings, "grid.y_edges": "(1 + tanh(2.4*(2*s - 1))/tanh(2.4))/2"},
    iterative_method="cg")
GRADED_CORNER = Problem("graded 1,000-fold both ways", "charges", {
    "grid.x_edges": "(1000^s - 1)/999", "grid.y_edges": "(1000^s - 1)/999"}, iterative_method="cg")
GLOBE = Problem("sphere with land", "charges", {
    "grid.geometry": "spherical", "equation.source": "sin(y*pi/45)*cos(y*pi/180)",
    "regions.land.where": "y < -70 || cos(y*pi/180)*sin(x*pi/60 + 2*sin(y*pi/50)) > 0.45"},
    iterative_method="cg")


def noise_files(folder: Path, cells: int) -> tuple[Path, Path]:
    """The rough source in HDF5, and as raw doubles. They are written when first asked for."""
    data, raw = folder / f"noise-{cells}.h5", folder / f"noise-{cells}.raw"
    if not data.exists():
        noise = np.random.default_rng(1).uniform(-4, 4, (cells, cells))
        noise.tofile(raw)
        with h5py.File(data, "w") as file:
            file["f"] = noise
    return data, raw
