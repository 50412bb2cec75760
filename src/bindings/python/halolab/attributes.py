"""What an xarray says of itself, in the terms of the library's rules for labelled arrays."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from halolab import _native
from halolab.tiles import Doubles

PACKING = ("scale_factor", "add_offset")
LIMITS = ("valid_min", "valid_max", "valid_range")


def text_of(attributes: Mapping[str, Any], name: str) -> str:
    text = attributes.get(name, "")
    return text.decode(errors="replace") if isinstance(text, bytes) else str(text)


def numbers_of(attribute: Any) -> tuple[list[float], bool]:
    """Its numbers, if it has any, and whether they are reals."""
    array = np.ravel(attribute)
    try:
        return array.astype(float).tolist(), array.dtype.kind == "f"
    except (TypeError, ValueError):
        return [], False


def decoded(stored: Any, dtype: DTypeLike, attributes: Mapping[str, Any],
            is_netcdf: bool = False) -> Doubles:
    numbers = np.array(stored, np.float64, order="C")
    _native.unpack(numbers, np.dtype(dtype).kind, np.dtype(dtype).itemsize,
                   {name: numbers_of(attributes[name]) for name in _native.numeric_attributes
                    if name in attributes}, text_of(attributes, "_Unsigned"), is_netcdf)
    return numbers


def unpacked(array: Any) -> Doubles:
    """The real numbers of an xarray, with NaN for those that are missing."""
    attributes, encoding = dict(array.attrs), array.encoding
    values = array.values
    # xarray moves what it has undone to `encoding`, but leaves the limits in stored units.
    packing = {name: encoding[name] for name in PACKING if name in encoding}
    limits = {name: attributes.pop(name) for name in LIMITS if packing and name in attributes}
    if limits:
        scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
        stored = (values.astype(float) - offset) / scale
        dtype = np.dtype(encoding.get("dtype", float))
        checked = decoded(stored if dtype.kind == "f" else np.rint(stored), dtype,
                          packing | limits | {"_Unsigned": encoding.get("_Unsigned", "")})
        values = np.where(np.isnan(checked), np.nan, values)
    elif values.dtype.kind == "f" and "dtype" not in encoding:
        # Methods such as `fillna` forget the packing, but keep the limits on its integers.
        attributes = {name: value for name, value in attributes.items()
                      if name not in LIMITS or numbers_of(value)[1]}
    return decoded(values, values.dtype, attributes, is_netcdf="source" in encoding)


def coordinate_of(whole: Any, along: Hashable) -> _native.Coordinate:
    """Along one dimension of the variable, at the start of any others."""
    variable = whole.isel({name: 0 for name in whole.dims if name != along})
    values = []
    if variable.dtype.kind in "iuf":
        values = unpacked(variable).tolist()
    elif variable.dtype.kind in "mM":  # in a file, times are numbers too
        values = (variable.values - variable.values[:1]).astype(float).tolist()
    axis, standard_name, units, positive = (
        text_of(variable.attrs, name) for name in ("axis", "standard_name", "units", "positive"))
    stored = np.dtype(variable.encoding.get("dtype", variable.dtype))
    is_single = any(dtype.kind == "f" and dtype.itemsize < 8 for dtype in (stored, variable.dtype))
    return _native.Coordinate(str(variable.name), values, is_single, axis, standard_name, units,
                              positive, whole.ndim > 1)


def positions_of(array: Any) -> _native.Coordinate:
    """For edges. Bounds, and the centres of to_xarray() with their widths, become the true ones."""
    along = array.dims[0]
    name = getattr(array, "name", None)
    coordinate = coordinate_of(array, along)
    coordinate.name = str(name or along)
    widths = f"{name}_width"
    if array.ndim == 2:
        edges = _native.edges_of_bounds(unpacked(array).ravel().tolist())
        fault = "has the shape of bounds, but its cells do not meet"
    elif widths in getattr(array, "coords", ()):
        edges = _native.edges_of_widths(coordinate.values, array[widths].values.ravel().tolist())
        fault = f"its cells do not meet if they are as wide as {widths} says; list the edges"
    else:
        return coordinate
    if edges is None:
        raise ValueError(fault)
    coordinate.values = edges
    return coordinate


def dimensions_of(array: Any) -> list[_native.Dimension]:
    dimensions = []
    for name, length in zip(array.dims, array.shape):
        along = {key: coordinate_of(variable, name)
                 for key, variable in getattr(array, "coords", {}).items()
                 if name in variable.dims and variable.size}
        own = along.pop(name, _native.Coordinate())
        dimensions.append(_native.Dimension(str(name), length, own, list(along.values())))
    return dimensions
