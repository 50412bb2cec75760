"""Outputs and checkpoints: a field with its tiles, and how the solves converged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from halolab_tools.plot.canvas import Panel, PlotError, line_style, literal

Array = NDArray[Any]

MOST_SAMPLES = 1024  # of a field, in each direction
MOST_BORDERS = 64  # more would hide the field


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
    x: Axis
    y: Axis
    history: dict[str, Array]


def read_axis(file: h5py.File, name: str, column: int, samples: int) -> Axis:
    if f"{name}_edges" not in file:  # a checkpoint has neither coordinates nor tiles
        return Axis(f"{'ij'[column]} (cells)", 0, samples, samples, [])
    edges = file[f"{name}_edges"]
    cuts = sorted(set(file["tiles"][:, column]) - {0})
    return Axis(name, edges[0], edges[-1], len(edges) - 1, cuts)


def read_samples(dataset: h5py.Dataset) -> Array:
    """Reads every n-th cell, so that a field far larger than memory can be drawn."""
    down, across = (math.ceil(size / MOST_SAMPLES) for size in dataset.shape)
    return np.array([dataset[row, across // 2::across]
                     for row in range(down // 2, dataset.shape[0], down)])


def read(path: Path, field: str | None) -> Solution:
    with h5py.File(path, "r", locking=False) as file:
        if "halolab_version" not in file.attrs:
            raise PlotError("it was not written by halolab")
        fields = [name for name, item in file.items()
                  if isinstance(item, h5py.Dataset) and item.ndim == 2 and name != "tiles"]
        field = field or ("u" if "u" in fields or not fields else fields[0])
        if field not in fields:
            raise PlotError(f"it has no field {field}, only: {', '.join(fields)}")
        ny, nx = file[field].shape
        return Solution(path.name, file.attrs.get("status", "checkpoint"), field,
                        read_samples(file[field]), read_axis(file, "x", 0, nx),
                        read_axis(file, "y", 1, ny),
                        {name: column[:] for name, column in file["history"].items()})


def is_smooth(samples: Array) -> bool:
    """Whether contours would help: those of noise or of a constant would not."""
    if min(samples.shape) < 2 or not np.isfinite(samples).all():
        return False
    steps = max(np.abs(np.diff(samples, axis=axis)).mean() for axis in (0, 1))
    return bool(steps < samples.std() / 4)


def draw_field(solution: Solution, axes: Axes) -> None:
    x, y, samples = solution.x, solution.y, solution.samples
    place = {"origin": "lower", "extent": (x.lower, x.upper, y.lower, y.upper)}
    slenderness = (x.upper - x.lower) / (y.upper - y.lower)
    image = axes.imshow(samples, cmap="viridis", interpolation="nearest", **place,
                        aspect="equal" if 0.25 <= slenderness <= 4 else "auto")
    if is_smooth(samples):
        axes.contour(samples, levels=14, colors="white", linewidths=0.4, alpha=0.6, **place)
    axes.figure.colorbar(image, cax=axes.inset_axes([1.03, 0, 0.04, 1]), label=solution.field)
    axes.set(xlabel=x.label, ylabel=y.label)
    draw_marks(solution, axes)


def draw_marks(solution: Solution, axes: Axes) -> None:
    x, y = solution.x, solution.y
    outlined = {"color": "white", "path_effects": [withStroke(linewidth=2.2, foreground="black")]}
    borders = [line(axis.at(cut), linewidth=1, label="tile border", **outlined)
               for axis, line in [(x, axes.axvline), (y, axes.axhline)]
               if len(axis.cuts) <= MOST_BORDERS for cut in axis.cuts]
    marks = borders[:1]
    if solution.history["i"].size:
        i, j = solution.history["i"][-1], solution.history["j"][-1]
        marks += axes.plot(x.at(i + 0.5), y.at(j + 0.5), "X", markersize=9, color="white",
                           markeredgecolor="black", clip_on=False, zorder=3,
                           label=f"largest residual, cell ({i}, {j})")
    axes.legend(handles=marks, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4,
                ncols=2, frameon=False)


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


def panels(solutions: Sequence[Solution]) -> list[Panel]:
    """A panel for each field, and one in which all the histories can be compared."""
    fields = [Panel(f"{each.name}: {each.x.cells} × {each.y.cells} cells",
                    partial(draw_field, each)) for each in solutions]
    return [*fields, Panel("Convergence", partial(draw_convergence, solutions))]
