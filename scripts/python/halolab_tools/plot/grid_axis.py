"""Where the cells of a file lie along one direction, and the blocks in which they are drawn."""

import math
from dataclasses import dataclass
from functools import cached_property

import h5py
import numpy as np

from halolab_tools.plot.blocks import MOST_BLOCKS, Array, even_starts
from halolab_tools.plot.canvas import PlotError

MOST_GRADED_CELLS = 1_000_000  # as in halolab. The edges of more might not fit in memory
LABELS = {"axisymmetric": ("r", "z"), "spherical": ("longitude (degrees)", "latitude (degrees)")}


def centres_of(edges: Array) -> Array:
    return np.asarray((edges[1:] + edges[:-1]) / 2)


def parts_of_centres(edges: Array, parts: int) -> Array:
    """For each interval, in which of so many equal parts of the whole its centre lies."""
    shares = (centres_of(edges) - edges[0]) / (edges[-1] - edges[0])
    return np.asarray(np.minimum(shares * parts, parts - 1).astype(int))


@dataclass(frozen=True)
class BlockAxis:
    starts: Array  # each block's first cell, counted from the first that is shown
    edges: Array
    is_graded: bool

    @property
    def centres(self) -> Array:
        return centres_of(self.edges)

    def spread(self, count: int) -> Array:
        """The blocks at so many evenly spaced places."""
        places = centres_of(np.linspace(self.edges[0], self.edges[-1], count + 1))
        return np.asarray(np.searchsorted(self.edges[1:-1], places, side="right"))

    def sample(self, most: int) -> Array:
        """Some different blocks, which are about evenly spaced."""
        step = math.ceil(len(self.starts) / most)
        return (np.unique(self.spread(most)) if self.is_graded
                else np.arange(step // 2, len(self.starts), step))

    def fitted(self, pixels: int) -> tuple[Array, Array]:
        """The first block of each group that shares a pixel, and the groups of an even image."""
        if not self.is_graded:
            starts = np.unique(np.arange(pixels) * len(self.starts) // pixels)
            return starts, np.arange(len(starts))
        taken, starts = np.unique(parts_of_centres(self.edges, pixels), return_index=True)
        groups = np.searchsorted(starts, self.spread(pixels), side="right") - 1
        groups[taken] = np.arange(len(starts))  # or a thin one might fall between two places
        return starts, groups


@dataclass(frozen=True)
class Axis:
    label: str
    lower: float
    upper: float
    cells: int
    cuts: list[int]
    shown: range
    edges: Array | None  # if the cells are graded

    def at(self, index: float) -> float:
        if self.edges is None:
            return self.lower + (self.upper - self.lower) * index / self.cells
        return float(np.interp(index, np.arange(self.cells + 1), self.edges))

    def ends(self) -> tuple[float, float]:
        return self.at(self.shown.start), self.at(self.shown.stop)

    @cached_property
    def blocks(self) -> BlockAxis:
        return self.blocks_for(on_faces=False)

    def blocks_for(self, on_faces: bool) -> BlockAxis:
        """A value on a face is drawn from centre to centre."""
        count = len(self.shown) + on_faces
        if self.edges is None:
            starts = even_starts(count)
            return BlockAxis(starts, np.linspace(*self.ends(), len(starts) + 1), is_graded=False)
        edges = self.edges[self.shown.start:self.shown.stop + 1]
        if on_faces:
            edges = np.concatenate([edges[:1], centres_of(edges), edges[-1:]])
        starts = np.arange(count) if count <= MOST_BLOCKS else np.unique(
            parts_of_centres(edges, MOST_BLOCKS), return_index=True)[1]
        return BlockAxis(starts, np.append(edges[starts], edges[-1]), is_graded=True)


def graded_edges(stored: h5py.Dataset) -> Array | None:
    """Nothing if no picture could tell the cells from equal ones."""
    if len(stored) > MOST_GRADED_CELLS + 1:
        return None
    edges: Array = stored[:]
    even, width = np.linspace(edges[0], edges[-1], len(edges), retstep=True)
    return edges if np.abs(edges - even).max() > 1e-3 * width else None


def read_axis(file: h5py.File, name: str, ends: tuple[float, ...] | None) -> Axis:
    column = "xy".index(name)
    cells = file["u"].shape[1 - column]
    if f"{name}_edges" in file:
        stored = file[f"{name}_edges"]
        lower, upper, edges = stored[0], stored[-1], graded_edges(stored)
        label = LABELS.get(file.attrs.get("geometry"), ("x", "y"))[column]
    else:  # a checkpoint of format 1
        label, lower, upper, edges = f"{'ij'[column]} (cells)", 0, cells, None
    cuts = sorted(set(file["tiles"][:, column]) - {0}) if "tiles" in file else []
    places = np.array([lower, upper]) if edges is None else edges
    first, last = np.interp(ends or (lower, upper), places, np.linspace(0, cells, len(places)))
    shown = range(math.floor(first + 1e-9), math.ceil(last - 1e-9))
    if not shown:
        raise PlotError(f"--zoom leaves no cell, as {name} runs from {lower:g} to {upper:g}")
    return Axis(label, lower, upper, cells, cuts, shown, edges)
