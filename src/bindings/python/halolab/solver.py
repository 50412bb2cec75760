"""Solvers, and their turns at the library."""

import atexit
import os
import threading
import warnings
import weakref
from typing import Self, Unpack

import numpy as np

from halolab import _native
from halolab.arrays import Field, blamed_on, cells_of, is_labelled, is_plain, on_tile, plain
from halolab.inputs import Remarks, bare_arrays, input_of, together
from halolab.keywords import Communicator, Grid, Keywords
from halolab.result import Result, result_of
from halolab.tiles import Doubles, OnTile, Tile

# The library takes one call at a time. A thread that waits here, not there, still answers Ctrl-C.
turn = threading.RLock()


def forget_other_threads() -> None:
    """A forked child has none of them, so none would ever end its turn."""
    global turn
    turn = threading.RLock()


os.register_at_fork(after_in_child=forget_other_threads)


@atexit.register
def keep_other_threads_out() -> None:
    """A daemon thread must not be inside the library while the interpreter shuts down."""
    _native.stop_solves(True)
    turn.acquire()
    _native.stop_solves(False)


def destroy(handle: int) -> None:
    with turn:
        _native.solver_destroy(handle)


class Solver(OnTile):
    """Sets up -div(K grad u) + c u = f once, to solve it for any number of sources.

    The keywords are the keys of an input file, and only `cells=(nx, ny)` is needed. A field is a
    number, an expression of x and y, or an array of shape (ny, nx), which is copied. An xarray is
    read by its labels, as the program reads a dataset. Bad input raises ValueError.

    With a communicator of mpi4py as `comm`, every method is collective, and arrays are the rank's
    own `tile`. An xarray may also be the whole grid's.
    """

    tile: tuple[slice, slice]
    """This rank's rows and columns: `whole[solver.tile]` is its part of a whole array."""
    shape: tuple[int, int]
    """Of the tile."""
    x: Doubles
    """The centres of the tile's columns."""
    y: Doubles
    """The centres of the tile's rows."""

    def __init__(self, *, comm: Communicator | None = None, **keywords: Unpack[Keywords]) -> None:
        self._has_ranks = comm is not None
        with turn, input_of(keywords, comm) as (keys, self._remarks):
            self._handle = _native.solver_create(keys)
            self._destroy = weakref.finalize(self, destroy, self._handle)
            self._destroy.atexit = False  # the library ends what is left, in one order on all ranks
            self._bare = bare_arrays(keywords)
            self._locate()

    def _locate(self) -> None:
        self._tile = Tile.of(solver=self._handle)
        self._was_reversed = self._tile.was_reversed
        self.tile, self.shape = self._tile.slices, self._tile.shape
        self.x, self.y = self._tile.x.centres(), self._tile.y.centres()
        numbers = np.frombuffer(_native.regions(self._handle), np.int16)
        self._regions = numbers.reshape(self.shape) if numbers.size else None

    def _open_handle(self) -> int:
        if not self._handle:
            raise ValueError("the solver is closed")
        return self._handle

    def _field(self, name: str, values: Field, remarks: Remarks) -> Doubles:
        if is_plain(values) and not self._was_reversed:
            return values
        with blamed_on(name):
            if isinstance(values, str):
                array = np.empty(self.shape)
                _native.evaluate(self._handle, values, array)
            elif is_labelled(values) or self._was_reversed and np.ndim(values) > 0:  # type: ignore
                array, remarks[name] = on_tile(values, self._tile)
            else:
                array = plain(values)
        return np.full(self.shape, array) if array.ndim == 0 else np.atleast_2d(array)

    def solve(self, f: Field, initial: Field | None = None) -> Result:
        """Solves for the source `f`, starting from `initial` or from zero.

        Each is a number, an expression or an array. A solve that does not converge, or whose answer
        is in doubt, gives a RuntimeWarning. Other threads run meanwhile.
        """
        return self._solve(f, initial)

    def _solve(self, f: Field, initial: Field | None) -> Result:
        with turn:
            handle = self._open_handle()
            remarks = dict(self._remarks)
            with together(solver=handle):
                u = np.empty(self.shape)
                source = self._field("f", f, remarks)
                guess = None if initial is None else self._field("initial", initial, remarks)
            _native.solve(handle, source, guess, u)
            result = result_of(
                _native.report(self._open_handle()), u, self._tile, self._regions,
                [f"{key}: {text}" for key, texts in remarks.items() for text in texts])
        for text in result.warnings:
            warnings.warn(text, RuntimeWarning, stacklevel=3)
        return result

    def fluxes(self) -> tuple[Doubles, Doubles]:
        """-K grad u of the last solve, on the faces: shapes (ny, nx + 1) and (ny + 1, nx)."""
        ny, nx = self.shape
        along_x, along_y = np.empty((ny, nx + 1)), np.empty((ny + 1, nx))
        with turn:
            _native.fluxes(self._open_handle(), along_x, along_y)
        return along_x, along_y

    def update(self, **keywords: Unpack[Keywords]) -> None:
        """Changes these keys, and keeps all others, even within a side or a region.

        A side or a part that gets another type loses its old value and alpha, and a key removes
        the one whose place it takes, as x_edges does x. Arrays that are kept stay with their cells.
        If it raises, the solver stays as it was, but a RuntimeError may discard the last fluxes.
        New values of sides, regions and points are cheap. Anything else sets up again.
        """
        with turn, input_of(keywords, solver=self._open_handle(), bare=self._bare,
                            needs_grid=self._has_ranks or self._was_reversed) as (changes, remarks):
            _native.solver_update(self._handle, changes)
            has_same_grid = keywords.keys().isdisjoint(Grid.__annotations__)
            self._remarks = self._remarks | remarks if has_same_grid else remarks
            self._bare = bare_arrays(keywords, self._bare)
            self._locate()

    def close(self) -> None:
        """Frees the solver's memory now. Results stay valid."""
        with turn:
            self._handle = 0
            self._destroy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a Solver cannot be copied or pickled; make one in each process")


def solve(f: Field, initial: Field | None = None, *, comm: Communicator | None = None,
          **keywords: Unpack[Keywords]) -> Result:
    """Sets up a Solver and solves once. Without a `comm`, the cells default to the shape of `f`."""
    if comm is None and "cells" not in keywords:
        with blamed_on("f"):
            keywords["cells"] = cells_of(f)
    with Solver(comm=comm, **keywords) as solver:
        return solver._solve(f, initial)


def tile(*, comm: Communicator | None = None, **keywords: Unpack[Keywords]) -> tuple[slice, slice]:
    """The `tile` that a Solver would have, for making its arrays. It is collective.

    It depends on `cells`, on which sides are periodic, and on the keys of the decomposition.
    """
    with turn, input_of(keywords, comm) as (keys, _):
        return Tile.of(keys=keys).slices
