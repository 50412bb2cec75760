"""From keywords to the keys of one of the library's inputs."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from halolab import _native
from halolab.arrays import blamed_on, is_labelled, is_xarray, on_tile, plain
from halolab.attributes import positions_of
from halolab.keywords import PREFIXES, Communicator
from halolab.tiles import Tile, TileAxis

Remarks = dict[str, list[str]]
"""Warnings about arrays, by their keys."""

YES_OR_NO = ("exchange.gpu_aware", "equation.remove_mean")
EDGES = ("grid.x_edges", "grid.y_edges")
FACES_ALONG = {"equation.face_coefficient_x": "x", "equation.face_coefficient_y": "y"}
FIELDS = re.compile(r"(equation|regions|data|boundary)\.")
MASKS = re.compile(r"regions\..*\.where", re.DOTALL)


@contextmanager
def together(solver: int = 0, keys: int = 0) -> Iterator[None]:
    """If the block raises on any rank of the solver or the input, it raises on all of them."""
    try:
        yield
    except Exception as error:
        is_bad_input = isinstance(error, ValueError)
        message = str(error) if is_bad_input else f"another rank raised {error!r}"
        try:
            _native.agree(solver, keys, message.encode(errors="backslashreplace"))
        except ValueError as shared:
            if is_bad_input:
                raise shared from None
        raise
    _native.agree(solver, keys, None)


def flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for inner, item in value.items():
            is_table = item is None or isinstance(item, Mapping)
            if key in ("boundary", "regions", "points") and not is_table:
                raise ValueError(f"{key}.{inner}: must be a dict of that table's keys")
            yield from flattened(f"{key}.{inner}", item)
    elif value is not None:
        yield key, value


def keys_of(keywords: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for keyword, value in keywords.items():
        if keyword not in PREFIXES:
            raise ValueError(f"{keyword}: unknown keyword; use one of {', '.join(PREFIXES)}")
        yield from flattened(PREFIXES[keyword] + keyword, value)


def set_edges(handle: int, key: str, value: Any) -> None:
    """An xarray is read as a dataset is, and any other array as a list."""
    with blamed_on(key):
        numbers = plain(value)
        are_bounds = is_xarray(value) and numbers.shape[1:] == (2,)
        if numbers.ndim != 1 and not are_bounds:
            raise ValueError(f"must have one dimension, not the shape {numbers.shape}")
        if is_xarray(value):
            with _native.DefaultFloatingPoint():
                coordinate = positions_of(value)
        else:
            is_single = getattr(value, "dtype", None) == np.float32
            coordinate = _native.Coordinate("", numbers.tolist(), is_single, "", "", "", "", False)
    _native.set_positions(handle, key, coordinate, not is_xarray(value))


def set_key(handle: int, key: str, value: Any) -> None:
    if isinstance(value, str) or key in YES_OR_NO:
        return _native.set_text(handle, key, str(value))
    if isinstance(value, list | tuple) and any(isinstance(item, str) for item in value):
        with blamed_on(key):
            texts = [item if isinstance(item, str) else repr(float(item)) for item in value]
        return _native.set_texts(handle, key, texts)
    if key in EDGES:
        return set_edges(handle, key, value)
    with blamed_on(key):
        array = plain(value, is_mask=bool(MASKS.fullmatch(key)))
    if array.ndim == 0:
        return _native.set_number(handle, key, float(array))
    return (_native.set_list if array.ndim == 1 else _native.set_array)(handle, key, array)


def axes_of(key: str, tile: Tile) -> list[TileAxis]:
    if key.startswith("boundary."):
        return [tile.y if key.split(".")[1] in ("left", "right") else tile.x]
    return list(tile)


def set_labelled(handle: int, key: str, value: Any, tile: Tile) -> list[str]:
    axes = axes_of(key, tile)
    with blamed_on(key):
        cells, warnings = on_tile(value, axes, bool(MASKS.fullmatch(key)), FACES_ALONG.get(key, ""))
    set_key(handle, key, cells)
    return warnings


def bare_arrays(keywords: Mapping[str, Any], earlier: Collection[str] = ()) -> list[str]:
    """The keys that hold arrays without labels, once these keywords follow the earlier such."""
    given = dict(keys_of(keywords))
    return [key for key in earlier if key not in given] + [
        key for key, value in given.items()
        if FIELDS.match(key) and not is_labelled(value) and np.ndim(value) > 0]


def refuse_mirrored(key: str, tile: Tile) -> None:
    """For a bare array that an update would keep."""
    for axis in axes_of(key, tile):
        if axis.was_reversed:
            raise ValueError(
                f"{key}: the solver keeps it without coordinates, so it may run like the new "
                f"grid.{axis.name}_edges, which is reversed, or like the grid; give it again in "
                f"this update, as an xarray")


def set_keys(handle: int, keywords: Mapping[str, Any], solver: int, needs_grid: bool,
             bare: Collection[str]) -> Remarks:
    """Labelled arrays come last, since they need the grid that the other keys give."""
    fields, labelled = {}, {}
    remarks: Remarks = {}
    with together(solver, handle):
        for key, value in keys_of(keywords):
            remarks[key] = []
            if FIELDS.match(key):
                fields[key] = value
                if is_labelled(value):
                    labelled[key], value = value, np.empty((0, 0))
            needs_grid = needs_grid or key in EDGES and is_xarray(value)
            set_key(handle, key, value)
    if not (needs_grid or labelled):
        return remarks
    tile = Tile.of(solver, handle)
    with together(solver, handle):
        if tile.was_reversed:  # which leaves the direction of a bare array in doubt
            labelled |= {key: value for key, value in fields.items() if np.ndim(value) > 0}
            for key in bare:
                if key not in fields and _native.has(solver, handle, key):
                    refuse_mirrored(key, tile)
        for key, value in labelled.items():
            remarks[key] = set_labelled(handle, key, value, tile)
    return remarks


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
def input_of(keywords: Mapping[str, Any], comm: Communicator | None = None, solver: int = 0,
             needs_grid: bool = False,
             bare: Collection[str] = ()) -> Iterator[tuple[int, Remarks]]:
    """The handle of an input with these keywords, for a communicator or to update a solver.

    Finding the grid takes time, so it is done only where the keywords need it, or `needs_grid`.
    Ranks always find it, since another's keywords may need it. `bare` are the keys of the
    solver's arrays without labels.
    """
    handle = (_native.input_create_alone() if comm is None
              else _native.input_create(fortran_handle(comm)))
    try:
        yield handle, set_keys(handle, keywords, solver, needs_grid or comm is not None, bare)
    finally:
        _native.input_destroy(handle)
