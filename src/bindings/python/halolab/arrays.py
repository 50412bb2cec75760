"""From a caller's arrays to the cells of a tile, and back."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halolab import _native
from halolab.attributes import dimensions_of, unpacked
from halolab.tiles import TileAxis

OPTIONS_IN_MESSAGES = ("axes = ", "select = ", "coordinates = ")


@dataclass(frozen=True, eq=False)
class Array:
    """An array, with what an input file can say of a dataset."""

    values: Any
    """An xarray, or any other array."""
    _: KW_ONLY
    axes: str | None = None
    """"yx" or "xy": the order of its dimensions, whatever their names."""
    select: Mapping[str | int, int] | None = None
    """An index for each further dimension, by its name or its position."""
    missing: float | None = None
    """Stands in for missing values."""
    coordinates: str = "check"
    """"ignore" leaves their spacing and extent unchecked. Their direction always counts."""


Field = ArrayLike | str | Array


@contextmanager
def blamed_on(key: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{key}: {with_way_out(str(error))}") from None


def with_way_out(message: str) -> str:
    names_an_option = any(option in message for option in OPTIONS_IN_MESSAGES)
    return f"{message} (as a keyword of halolab.Array)" if names_an_option else message


def is_xarray(values: object) -> bool:
    return isinstance(getattr(values, "dims", None), tuple)


def is_labelled(values: object) -> bool:
    """Whether it needs the grid to be read."""
    return isinstance(values, Array) or is_xarray(values) and np.ndim(values) > 0  # type: ignore


def require_real(array: Any, most_dimensions: int) -> None:
    if array.dtype.kind not in "biuf" or array.ndim > most_dimensions:
        raise ValueError(f"must be real numbers in at most two dimensions, not {array.dtype.name} "
                         f"of shape {array.shape}")


def is_plain(values: object) -> TypeGuard[NDArray[np.float64]]:
    """Whether the library can read it as it is."""
    return (type(values) is np.ndarray and values.ndim == 2 and values.dtype == np.float64
            and values.flags.c_contiguous and values.flags.aligned)


def plain(values: Any, is_mask: bool = False) -> NDArray[Any]:
    """Contiguous doubles, or for a mask perhaps booleans. Masked cells become NaN."""
    with _native.DefaultFloatingPoint():
        array = values if is_xarray(values) else np.asanyarray(values)
        require_real(array, most_dimensions=2)
        if is_xarray(array):
            array = array.values if array.dtype == bool else unpacked(array)
        if isinstance(array, np.ma.MaskedArray):
            array = np.where(array.mask, np.nan, array.data)
        keeps_type = is_mask and array.dtype == bool and array.ndim == 2
        return np.require(array, bool if keeps_type else np.float64, ["C", "A", "E"])


def described(values: Any) -> tuple[Array, list[_native.Dimension], _native.Options]:
    array = values if isinstance(values, Array) else Array(values)
    if array.axes not in (None, "yx", "xy"):
        raise ValueError(f'axes must be "yx" or "xy", not {array.axes!r}')
    if array.coordinates not in ("check", "ignore"):
        raise ValueError(f'coordinates must be "check" or "ignore", not {array.coordinates!r}')
    if not (array.missing is None or isinstance(array.missing, Real)
            and math.isfinite(array.missing)):
        raise ValueError(f"missing must be a finite number, not {array.missing!r}")
    select = {} if array.select is None else array.select
    if not isinstance(select, Mapping) or not all(isinstance(n, Integral) for n in select.values()):
        raise ValueError(f'select must be a dict of indices, such as {{"time": 0}}, not {select!r}')
    if is_xarray(array.values):
        with _native.DefaultFloatingPoint():
            dimensions = dimensions_of(array.values)
    else:
        array = replace(array, values=np.asanyarray(array.values))
        dimensions = [_native.Dimension("", length, _native.Coordinate(), [])
                      for length in array.values.shape]
    indices = {str(key): operator.index(index) for key, index in select.items()}
    return array, dimensions, _native.Options(array.axes, indices, array.coordinates == "check")


def cells_of(values: Field) -> tuple[int, int]:
    """The nx and ny of the grid that this array fills."""
    cells = None if isinstance(values, str) else _native.cells_of(*described(values)[1:])
    if cells is None:
        raise ValueError("has no shape (ny, nx) to take the cells from; give cells=(nx, ny)")
    return cells


def cut_and_flip(values: Any, axes: Sequence[TileAxis],
                 faces_along: str = "") -> tuple[Any, tuple[slice, ...], _native.Placement]:
    """The tile's part of the array, with all its dimensions, and the index that rights it."""
    array, dimensions, options = described(values)
    tile = [_native.TileAxis(*axis).faces() if axis.name == faces_along else _native.TileAxis(*axis)
            for axis in axes]
    placement = _native.place(dimensions, tile, options)
    part = array.values[tuple(slice(*cut) for cut in placement.cuts)]
    flips = tuple(slice(None, None, -1 if backward else 1) for backward in placement.reversed)
    return part, flips, placement


def on_tile(values: Any, axes: Sequence[TileAxis], is_mask: bool = False,
            faces_along: str = "") -> tuple[NDArray[Any], list[str]]:
    """A labelled array as a plain one for these directions of the tile, and any warnings.

    Along the direction that `faces_along` names, it has a value for each edge.
    """
    part, flips, placement = cut_and_flip(values, axes, faces_along)
    shape = tuple(axis.end - axis.begin + (axis.name == faces_along) for axis in axes)
    cells = plain(part[flips].squeeze(), is_mask)
    cells = cells.reshape(shape[::-1]).T if placement.transposed else cells.reshape(shape)
    if isinstance(values, Array) and values.missing is not None:
        cells = np.where(np.isfinite(cells), cells, values.missing)
    return plain(cells, is_mask), [with_way_out(text) for text in placement.warnings]


def labelled_like(like: Any, cells: NDArray[Any], axes: Sequence[TileAxis]) -> Any:
    """A copy of the tile's cells with the labels of `like`, but not its attributes."""
    array = replace(like if isinstance(like, Array) else Array(like), coordinates="ignore")
    if not hasattr(array.values, "coords"):
        raise ValueError(f"must be a DataArray of xarray, not {type(array.values).__name__}")
    part, flips, placement = cut_and_flip(array, axes)
    numbers = (cells.T if placement.transposed else cells).reshape(part.shape)[flips]
    result = type(part)(numbers.copy(), part.coords, part.dims)
    selected = {str(key) for key in array.select or ()}
    return result.squeeze([name for position, name in enumerate(part.dims)
                           if selected & {str(name), str(position)}])
