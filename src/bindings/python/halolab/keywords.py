"""From keywords and arrays to the keys of an input. The library checks what they mean."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halolab import _native

Doubles = NDArray[np.float64]
Tables = Mapping[str, Mapping[str, Any]]


class Communicator(Protocol):
    """One of mpi4py's."""

    def py2f(self) -> int:
        """Its Fortran handle."""


class Grid(TypedDict, total=False):
    cells: tuple[int, int]
    x: tuple[float, float]
    y: tuple[float, float]
    geometry: str


class Equation(TypedDict, total=False):
    coefficient: ArrayLike
    coefficient_y: ArrayLike | None
    reaction: ArrayLike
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
    halo: int | None
    placement: str
    memory_limit: str


class Exchange(TypedDict, total=False):
    mode: str
    packing: str
    gpu_aware: bool | None


class WholeTables(TypedDict, total=False):
    boundary: Tables | None
    regions: Tables | None
    points: Tables | None
    constants: Mapping[str, float | str] | None


class Keywords(Grid, Equation, Solving, Decomposition, Exchange, WholeTables, total=False):
    """The keys of an input file, without the names of their tables. None is the same as no key."""


PREFIXES = {keyword: prefix for prefix, table in {
    "grid.": Grid, "equation.": Equation, "solver.": Solving, "decomposition.": Decomposition,
    "exchange.": Exchange, "": WholeTables}.items() for keyword in table.__annotations__}
YES_OR_NO = ("exchange.gpu_aware", "equation.remove_mean")


def doubles(name: str, values: ArrayLike) -> Doubles:
    """Contiguous, and copied only if need be. Masked cells become NaN."""
    array = np.asanyarray(values)
    if getattr(values, "dims", None) == ("x", "y"):  # as xarray names them
        array = array.T
    if array.dtype.kind not in "biuf" or array.ndim > 2:
        raise ValueError(f"{name}: must be real numbers in at most two dimensions, not "
                         f"{array.dtype.name} of shape {array.shape}")
    if isinstance(array, np.ma.MaskedArray):
        array = np.where(array.mask, np.nan, array.data)
    return np.require(array, np.float64, ["C", "A", "E"])


def set_key(handle: int, key: str, value: Any) -> None:
    if isinstance(value, Mapping):
        for inner, item in value.items():
            is_table = item is None or isinstance(item, Mapping)
            if key in ("boundary", "regions", "points") and not is_table:
                raise ValueError(f"{key}.{inner}: must be a dict of that table's keys")
            set_key(handle, f"{key}.{inner}", item)
    elif isinstance(value, str) or key in YES_OR_NO and value is not None:
        _native.set_text(handle, key, str(value))
    elif value is not None:
        array = doubles(key, value)
        if array.ndim == 0:
            _native.set_number(handle, key, float(array))
        else:
            (_native.set_list if array.ndim == 1 else _native.set_array)(handle, key, array)


def fortran_handle(comm: Communicator) -> int:
    if not hasattr(comm, "py2f"):
        raise ValueError(f"comm: must be a communicator of mpi4py, or None, not {comm!r}")
    from mpi4py import MPI
    theirs, ours = (version.strip("\0").splitlines()[0]
                    for version in (MPI.Get_library_version(), _native.mpi_version()))
    if theirs != ours:
        raise ValueError(f"comm: mpi4py uses {theirs!r}, but halolab was built with {ours!r}")
    return comm.py2f()


@contextmanager
def input_of(comm: Communicator | None, keywords: Mapping[str, Any]) -> Iterator[int]:
    """The handle of an input with these keywords."""
    for keyword in keywords:
        if keyword not in PREFIXES:
            raise ValueError(f"{keyword}: unknown keyword; use one of {', '.join(PREFIXES)}")
    handle = (_native.input_create_alone() if comm is None
              else _native.input_create(fortran_handle(comm)))
    try:
        for keyword, value in keywords.items():
            set_key(handle, PREFIXES[keyword] + keyword, value)
        yield handle
    finally:
        _native.input_destroy(handle)
