"""What is drawn over a field. A function that returns a list gives the keys of the legend."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D

from halolab_tools.plot.blocks import MOST_BLOCKS, Array
from halolab_tools.plot.canvas import literal
from halolab_tools.plot.grid_axis import BlockAxis
from halolab_tools.plot.solution_file import Solution

MOST_BORDERS = 64  # more would hide the field
MOST_ARROWS = 18  # in each direction
MOST_NAMES = 12
REGION = "#d62728"


def degrees_a_length(solution: Solution) -> Array:
    """On a sphere, those of longitude over those of latitude, for each row of blocks. Else 1."""
    rows = solution.y.blocks.centres[:, np.newaxis]
    return np.asarray(1 / np.cos(np.radians(rows)) if solution.is_sphere else np.ones_like(rows))


def arrows(solution: Solution, flux: tuple[Array, Array], axes: Axes) -> None:
    """All of one length, since the colours give the magnitude."""
    x, y = solution.x.blocks, solution.y.blocks
    flux = flux[0] * degrees_a_length(solution), flux[1]
    rows, columns = (axis.sample(MOST_ARROWS) for axis in (y, x))
    picked = np.ix_(rows, columns)
    length = np.hypot(flux[0][picked], flux[1][picked])
    has_arrow = np.isfinite(length) & (length > 0) & ~np.isnan(solution.u[picked])
    length[~has_arrow] = np.nan
    axes.quiver(x.centres[columns], y.centres[rows],
                flux[0][picked] / length, flux[1][picked] / length, angles="xy", pivot="middle",
                units="inches", scale=7, scale_units="inches", width=0.016,
                color="white", edgecolor="black", linewidth=0.3)


def evenly_spaced(values: Array, blocks: BlockAxis) -> Array:
    """Interpolates each row to even steps from the first centre to the last."""
    if not blocks.is_graded:
        return values
    centres = blocks.centres
    places = np.linspace(centres[0], centres[-1], MOST_BLOCKS)
    return np.array([np.interp(places, centres, row) for row in values])


def field_lines(solution: Solution, axes: Axes) -> list[Artist]:
    """They follow the flux, or without one the fall of u, which differs if k is anisotropic."""
    if min(solution.u.shape) < 2:
        return []
    x, y = solution.x.blocks, solution.y.blocks
    xs, ys = x.centres, y.centres
    scale = degrees_a_length(solution)
    along_x, along_y = solution.flux or np.gradient(-solution.u, ys, xs)[::-1]
    along_x = along_x * (scale if solution.flux else scale**2)
    length = np.hypot(along_x, along_y)
    stopped = np.isnan(solution.u) | ~(np.isfinite(length) & (length > 0))
    if solution.regions is not None and solution.regions.shape == stopped.shape:
        stopped |= solution.regions > 0
    length[stopped] = np.nan
    along_x, along_y = (evenly_spaced(evenly_spaced(part / length, x).T, y).T
                        for part in (along_x, along_y))
    ny, nx = along_x.shape
    # From zero, because matplotlib holds coordinates to even steps more closely than they are.
    place = Affine2D().translate(xs[0], ys[0]) + axes.transData
    axes.streamplot(np.linspace(0, xs[-1] - xs[0], nx), np.linspace(0, ys[-1] - ys[0], ny),
                    along_x, along_y, density=1.1, color="white", linewidth=0.7,
                    arrowsize=0.7, transform=place)
    label = "line of the flux" if solution.flux else "line of steepest descent"
    return [Line2D([], [], color="white", linewidth=1, label=label,
                   path_effects=[withStroke(linewidth=3, foreground="grey")])]


def outline(solution: Solution, numbers: Array) -> Array:
    """The faces between blocks whose numbers differ, each by its two ends."""
    xs, ys = solution.x.blocks.edges, solution.y.blocks.edges
    framed = np.pad(numbers, 1)
    j, i = np.nonzero(np.diff(framed[1:-1], axis=1))
    upright = np.stack([xs[i], ys[j], xs[i], ys[j + 1]], axis=1)
    j, i = np.nonzero(np.diff(framed[:, 1:-1], axis=0))
    level = np.stack([xs[i], ys[j], xs[i + 1], ys[j]], axis=1)
    return np.reshape(np.vstack([upright, level]), (-1, 2, 2))


def holes(solution: Solution, axes: Axes) -> None:
    """A thin barrier would be lost without an outline, and a porous medium hidden by one."""
    if solution.holes is None:
        return
    faces = outline(solution, solution.holes.shown() > 0.5)
    if 0 < len(faces) <= 4 * sum(solution.u.shape):
        axes.add_collection(LineCollection(faces, colors="black", linewidths=0.8, zorder=2.5,
                                           capstyle="projecting"), autolim=False)


def regions(solution: Solution, axes: Axes) -> list[Artist]:
    numbers = solution.regions
    if numbers is None or not numbers.any():
        return []
    lines = LineCollection(outline(solution, numbers), colors=REGION, linewidths=1.2,
                           capstyle="projecting", label="region", zorder=2.5)
    axes.add_collection(lines, autolim=False)
    xs, ys = solution.x.blocks.edges, solution.y.blocks.edges
    present = np.unique(numbers[numbers > 0])
    for number in present if len(present) <= MOST_NAMES else []:
        rows, columns = np.nonzero(numbers == number)
        top = columns[rows == rows[-1]]
        axes.annotate(literal(solution.region_names[int(number) - 1]),
                      (xs[top[len(top) // 2]], ys[rows[-1] + 1]), (0, 3), ha="center", color=REGION,
                      textcoords="offset points", in_layout=False,
                      path_effects=[withStroke(linewidth=2.5, foreground="white")])
    return [lines]


def borders(solution: Solution, axes: Axes) -> list[Artist]:
    outlined = {"color": "white", "path_effects": [withStroke(linewidth=2.2, foreground="black")]}
    return [line(axis.at(cut), linewidth=1, label="tile border", **outlined)
            for axis, line in [(solution.x, axes.axvline), (solution.y, axes.axhline)]
            for cuts in [[cut for cut in axis.cuts if cut in axis.shown]]
            if len(cuts) <= MOST_BORDERS for cut in cuts][:1]


def residual_mark(solution: Solution, axes: Axes) -> list[Artist]:
    if not solution.history["i"].size:
        return []
    i, j = solution.history["i"][-1], solution.history["j"][-1]
    if int(i) not in solution.x.shown or int(j) not in solution.y.shown:
        return []
    return list(axes.plot(solution.x.at(i + 0.5), solution.y.at(j + 0.5), "X", markersize=9,
                          color="white", markeredgecolor="black", clip_on=False, zorder=3,
                          label=f"largest residual, cell ({i}, {j})"))
