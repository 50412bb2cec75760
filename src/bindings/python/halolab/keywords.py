"""The keywords that a solver takes. The library checks what they mean."""

from collections.abc import Mapping
from typing import Any, Protocol, TypedDict

from numpy.typing import ArrayLike

from halolab.arrays import Field

Tables = Mapping[str, Mapping[str, Any]]


class Communicator(Protocol):
    """One of mpi4py's."""

    def py2f(self) -> int:
        """Its Fortran handle."""


class Grid(TypedDict, total=False):
    cells: tuple[int | str, int | str]
    x: tuple[float | str, float | str]
    y: tuple[float | str, float | str]
    x_edges: ArrayLike | str | None
    y_edges: ArrayLike | str | None
    geometry: str
    radius: float | str


class Equation(TypedDict, total=False):
    coefficient: Field
    coefficient_y: Field | None
    face_coefficient_x: Field | None
    face_coefficient_y: Field | None
    reaction: Field
    face_mean: str
    remove_mean: bool | str | None


class Solving(TypedDict, total=False):
    method: str
    preconditioner: str
    tolerance: float
    absolute_tolerance: float
    max_iterations: int | None
    check_every: int | None
    omega: float | None


class Decomposition(TypedDict, total=False):
    tiles: str | tuple[int, int]
    x_cells: ArrayLike
    y_cells: ArrayLike
    tile_offset: tuple[int, int] | None
    halo: int | None
    placement: str
    memory_limit: str


class Exchange(TypedDict, total=False):
    mode: str
    modes: Tables | None
    packing: str
    corners: str
    gpu_aware: bool | None


class WholeTables(TypedDict, total=False):
    boundary: Tables | None
    regions: Tables | None
    points: Tables | None
    data: Mapping[str, Field] | None
    constants: Mapping[str, float | str] | None


class Keywords(Grid, Equation, Solving, Decomposition, Exchange, WholeTables, total=False):
    """The keys of an input file, without the names of their tables. None is the same as no key."""


PREFIXES = {keyword: prefix for prefix, table in {
    "grid.": Grid, "equation.": Equation, "solver.": Solving, "decomposition.": Decomposition,
    "exchange.": Exchange, "": WholeTables}.items() for keyword in table.__annotations__}
