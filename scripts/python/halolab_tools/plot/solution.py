"""Outputs and checkpoints: a field with its tiles, and how the solves converged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from halolab_tools.plot import overlays
from halolab_tools.plot.block_image import BlockImage
from halolab_tools.plot.blocks import Array, Blocks, ridges
from halolab_tools.plot.canvas import Panel, line_style, literal
from halolab_tools.plot.fields import FLUX
from halolab_tools.plot.solution_file import Solution

PLAIN_POWERS = (-2, 4)  # of ten, between which labels are written out
STEPS_OF_DEGREES = [1, 1.5, 3, 6, 9, 10]
OFF_BAR = "#e7298a"  # unlike any colour of the bar
CONTOURS = 14
LOG_RANGE = 1e6  # what lies further below the largest value is within the default accuracy


@dataclass(frozen=True)
class Style:
    tiles: bool = True
    residual: bool = True
    convergence: bool = True
    lines: bool = False
    log: bool = False


def is_smooth(shown: Array) -> bool:
    """Whether contours would help: those of noise or of a constant would not."""
    values = shown[~np.isnan(shown)]
    if not values.size or not values.min() < values.max():
        return False
    scaled = shown / np.abs(values).max()  # whose squares cannot overflow
    steps = [step[~np.isnan(step)] for step in (np.abs(np.diff(scaled, axis=n)) for n in (0, 1))]
    return all(step.size and step.mean() < np.nanstd(scaled) / 4 for step in steps)


def logarithmic(values: Array) -> Normalize | None:
    """Values of both signs, or negative ones, get a bar that is linear around zero."""
    if not values.size or not values.min() < values.max():
        return None
    least = np.abs(values).max() / LOG_RANGE
    if values.min() > -least:
        return LogNorm(max(values.min(), least), values.max(), clip=True)
    return SymLogNorm(max(np.abs(values).min(), least), vmin=values.min(), vmax=values.max())


def draw_overlays(solution: Solution, style: Style, axes: Axes) -> list[Artist]:
    """Returns what belongs in the legend."""
    keys = overlays.field_lines(solution, axes) if style.lines else []
    if solution.flux and solution.field == FLUX and not style.lines:
        overlays.arrows(solution, solution.flux, axes)
    overlays.holes(solution, axes)
    return [*keys, *overlays.regions(solution, axes),
            *(overlays.borders(solution, axes) if style.tiles else []),
            *(overlays.residual_mark(solution, axes) if style.residual else [])]


def draw_contours(solution: Solution, norm: Normalize | None, axes: Axes) -> None:
    means = solution.values.mean()
    if not is_smooth(means):
        return
    heights = norm(means).filled(np.nan) if norm else means
    # Contours would cover a thin feature, and hide its colour.
    interval = (np.nanmax(heights) - np.nanmin(heights)) / CONTOURS
    beside_features = np.where(ridges(heights) + ridges(-heights) > interval, np.nan, heights)
    if is_smooth(beside_features):
        # Not white, which is no colour of the bar, and would fill a step where they crowd.
        axes.contour(*(axis.centres for axis in solution.places), beside_features, levels=CONTOURS,
                     colors="black", linewidths=0.4, alpha=0.45)


def white_where_set(mask: Blocks) -> Array:
    """Colours with opacity, so that holes too many to be told apart make a block paler."""
    share = mask.shown()
    return np.dstack([np.ones((*share.shape, 3)), share])


def draw_field(solution: Solution, style: Style, axes: Axes) -> None:
    (left, right), (bottom, top) = solution.x.ends(), solution.y.ends()
    # A map has true shapes at its middle latitude.
    aspect = 1 / math.cos(math.radians((bottom + top) / 2)) if solution.is_sphere else 1
    slenderness = (right - left) / (top - bottom) / aspect
    axes.set_aspect(aspect if 0.25 <= slenderness <= 4 else "auto")
    extremes = np.ravel([solution.values.low, solution.values.high])
    off_bar = np.isinf(extremes).any()
    on_bar = extremes[np.isfinite(extremes)]
    norm = logarithmic(on_bar) if style.log else None
    linear = Normalize(on_bar.min(), on_bar.max()) if on_bar.size else Normalize(0, 1)
    image = BlockImage(axes, solution.values, solution.places, Blocks.shown, norm=norm or linear,
                       cmap=matplotlib.colormaps["viridis"].with_extremes(bad=OFF_BAR))
    if solution.holes:
        BlockImage(axes, solution.holes, solution.places, white_where_set)
    if solution.field != FLUX and not off_bar:
        draw_contours(solution, norm, axes)
    label = "magnitude of the flux" if solution.field == FLUX else solution.field
    bar = axes.figure.colorbar(image, cax=axes.inset_axes([1.03, 0, 0.04, 1]), label=label)
    keys = draw_overlays(solution, style, axes)
    axes.set(xlabel=solution.x.label, ylabel=solution.y.label, xlim=(left, right),
             ylim=(bottom, top))
    # Few labels, and a common power of ten in place of many zeros, so that they stay apart.
    axes.locator_params(axis="x", nbins=2 if 0.25 <= slenderness < 0.6 else 4)
    if solution.is_sphere:
        axes.locator_params(steps=STEPS_OF_DEGREES)
    axes.ticklabel_format(scilimits=PLAIN_POWERS)
    if norm is None:
        bar.ax.ticklabel_format(axis="y", scilimits=PLAIN_POWERS)
    axes.set_title(axes.get_title(), fontsize=10, pad=15)  # above those powers
    if off_bar:
        keys.append(Patch(color=OFF_BAR, label="overflowed, or not a number"))
    if solution.holes:
        keys.append(Patch(facecolor="white", edgecolor="black", label="hole"))
    if keys:
        axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4,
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


def panels(solutions: Sequence[Solution], style: Style = Style()) -> list[Panel]:
    """A panel for each field, and one in which all the histories can be compared."""
    fields = [Panel(f"{each.name}: {each.x.cells} × {each.y.cells} cells",
                    partial(draw_field, each, style)) for each in solutions]
    convergence = Panel("Convergence", partial(draw_convergence, solutions))
    return [*fields, convergence] if style.convergence else fields
