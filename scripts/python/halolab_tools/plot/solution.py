"""Outputs and checkpoints: a field with its tiles, and how the solves converged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from halolab_tools.plot.canvas import Panel, PlotError, line_style, literal
from halolab_tools.plot.fields import (
    FLUX, Array, chosen_field, read_flux, read_holes, read_samples)

MOST_BORDERS = 64  # more would hide the field
MOST_ARROWS = 18  # in each direction
LARGEST_ON_BAR = 1e300  # matplotlib's own arithmetic overflows not far beyond
PLAIN_POWERS = (-2, 4)  # of ten, between which labels are written out
OFF_BAR = "#e7298a"  # unlike any colour of the bar


@dataclass(frozen=True)
class Marks:
    """What is drawn over a field."""

    tiles: bool = True
    residual: bool = True


@dataclass(frozen=True)
class Axis:
    label: str
    lower: float
    upper: float
    cells: int
    cuts: list[int]

    def at(self, index: float) -> float:
        return self.lower + (self.upper - self.lower) * index / self.cells


@dataclass(frozen=True)
class Solution:
    name: str
    status: str
    field: str
    samples: Array
    holes: Array  # which of the samples
    flux: tuple[Array, Array] | None  # if so, the samples are its magnitude
    x: Axis
    y: Axis
    history: dict[str, Array]


def read_axis(file: h5py.File, name: str, column: int) -> Axis:
    if f"{name}_edges" not in file:  # a checkpoint has neither coordinates nor tiles
        cells = file["u"].shape[1 - column]
        return Axis(f"{'ij'[column]} (cells)", 0, cells, cells, [])
    edges = file[f"{name}_edges"]
    cuts = sorted(set(file["tiles"][:, column]) - {0})
    return Axis(name, edges[0], edges[-1], len(edges) - 1, cuts)


def read(path: Path, field: str | None) -> Solution:
    with h5py.File(path, "r", locking=False) as file:
        if "halolab_version" not in file.attrs:
            raise PlotError("it was not written by halolab")
        field = chosen_field(file, field)
        flux = read_flux(file) if field == FLUX else None
        samples = np.hypot(*flux) if flux else read_samples(file[field])
        return Solution(path.name, file.attrs.get("status", "checkpoint"), field, samples,
                        read_holes(file, samples), flux,
                        read_axis(file, "x", 0), read_axis(file, "y", 1),
                        {name: column[:] for name, column in file["history"].items()})


def is_smooth(samples: Array) -> bool:
    """Whether contours would help: those of noise or of a constant would not."""
    if min(samples.shape) < 2 or not samples.min() < samples.max():
        return False
    scaled = samples / np.abs(samples).max()  # whose squares cannot overflow
    steps = [np.abs(np.diff(scaled, axis=axis)).mean() for axis in (0, 1)]
    return all(step < scaled.std() / 4 for step in steps)


def draw_arrows(solution: Solution, flux: tuple[Array, Array], axes: Axes) -> None:
    """All of one length, since the colours give the magnitude."""
    ny, nx = solution.samples.shape
    rows, columns = (np.arange(step // 2, size, step)
                     for size in (ny, nx) for step in [math.ceil(size / MOST_ARROWS)])
    picked = np.ix_(rows, columns)
    length = solution.samples[picked]
    length[~(np.isfinite(length) & (length > 0))] = np.nan  # which has no arrow
    x, y = solution.x, solution.y
    axes.quiver([x.at((i + 0.5) * x.cells / nx) for i in columns],
                [y.at((j + 0.5) * y.cells / ny) for j in rows],
                flux[0][picked] / length, flux[1][picked] / length, angles="xy", pivot="middle",
                units="inches", scale=7, scale_units="inches", width=0.016,
                color="white", edgecolor="black", linewidth=0.3)


def draw_field(solution: Solution, marks: Marks, axes: Axes) -> None:
    x, y = solution.x, solution.y
    off_bar = ~(np.abs(solution.samples) <= LARGEST_ON_BAR) & ~solution.holes
    shown = np.ma.masked_array(solution.samples, off_bar | solution.holes)
    place = {"origin": "lower", "extent": (x.lower, x.upper, y.lower, y.upper)}
    slenderness = (x.upper - x.lower) / (y.upper - y.lower)
    image = axes.imshow(shown.filled(np.nan), interpolation="nearest",
                        cmap=matplotlib.colormaps["viridis"].with_extremes(bad=OFF_BAR),
                        aspect="equal" if 0.25 <= slenderness <= 4 else "auto", **place)
    if solution.holes.any():
        axes.imshow(np.ma.masked_equal(solution.holes, False), cmap=ListedColormap(["white"]),
                    interpolation="nearest", aspect=axes.get_aspect(), **place)
    if solution.flux:
        draw_arrows(solution, solution.flux, axes)
    elif not off_bar.any() and is_smooth(shown):
        # Not white, which is no colour of the bar, and would fill a step where they crowd.
        axes.contour(shown, levels=14, colors="black", linewidths=0.4, alpha=0.45, **place)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes([1.03, 0, 0.04, 1]),
                               label="magnitude of the flux" if solution.flux else solution.field)
    axes.set(xlabel=x.label, ylabel=y.label)
    # Few labels, and a common power of ten in place of many zeros, so that they stay apart.
    axes.locator_params(axis="x", nbins=2 if 0.25 <= slenderness < 0.6 else 4)
    axes.ticklabel_format(scilimits=PLAIN_POWERS)
    bar.ax.ticklabel_format(axis="y", scilimits=PLAIN_POWERS)
    axes.set_title(axes.get_title(), fontsize=10, pad=15)  # above those powers
    keys = [*(draw_borders(solution, axes) if marks.tiles else []),
            *(draw_residual_mark(solution, axes) if marks.residual else [])]
    if off_bar.any():
        keys.append(Patch(color=OFF_BAR, label="overflowed, or not a number"))
    if solution.holes.any():
        keys.append(Patch(facecolor="white", edgecolor="black", label="hole"))
    if keys:
        axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4,
                    ncols=2, frameon=False)


def draw_borders(solution: Solution, axes: Axes) -> list[Artist]:
    """Returns what belongs in the legend."""
    outlined = {"color": "white", "path_effects": [withStroke(linewidth=2.2, foreground="black")]}
    return [line(axis.at(cut), linewidth=1, label="tile border", **outlined)
            for axis, line in [(solution.x, axes.axvline), (solution.y, axes.axhline)]
            if len(axis.cuts) <= MOST_BORDERS for cut in axis.cuts][:1]


def draw_residual_mark(solution: Solution, axes: Axes) -> list[Artist]:
    if not solution.history["i"].size:
        return []
    i, j = solution.history["i"][-1], solution.history["j"][-1]
    return list(axes.plot(solution.x.at(i + 0.5), solution.y.at(j + 0.5), "X", markersize=9,
                          color="white", markeredgecolor="black", clip_on=False, zorder=3,
                          label=f"largest residual, cell ({i}, {j})"))


def draw_convergence(solutions: Sequence[Solution], axes: Axes) -> None:
    histories = [solution.history for solution in solutions]
    for index, (solution, history) in enumerate(zip(solutions, histories)):
        axes.plot(history["iteration"], history["residual"], **line_style(index),
                  markevery=max(1, history["iteration"].size // 20),
                  label=literal(f"{solution.name}: {solution.status}"))
    if any((np.isfinite(each["residual"]) & (each["residual"] > 0)).any() for each in histories):
        axes.set_yscale("log", nonpositive="mask")
    lengths = [each["iteration"].max(initial=1) for each in histories]
    if max(lengths) > 30 * min(lengths):
        axes.set_xscale("symlog", linthresh=1)
        axes.set_xlim(left=0)
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.set(xlabel="iteration", ylabel="largest residual (units of the source)")
    axes.grid(alpha=0.3)
    axes.legend()


def panels(solutions: Sequence[Solution], marks: Marks = Marks()) -> list[Panel]:
    """A panel for each field, and one in which all the histories can be compared."""
    fields = [Panel(f"{each.name}: {each.x.cells} × {each.y.cells} cells",
                    partial(draw_field, each, marks)) for each in solutions]
    return [*fields, Panel("Convergence", partial(draw_convergence, solutions))]
