"""Panels, their arrangement in a figure, and styles that stay apart when printed in grey."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Row = dict[str, Any]

COLOURS = ["#1b4f8a", "#e08214", "#1a9850", "#b2182b", "#8073ac", "#111111", "#35b6c9"]
MARKERS = "osD^vP*X"
DASHES = ["-", "--", "-.", ":"]
# From dark to light, and every other one hatched.
FILLS = [("#1b3f73", ""), ("#5aae61", "////"), ("#d6604d", ""), ("#fdb863", "\\\\\\\\"),
         ("#e4e4e4", ""), ("#b2abd2", "xxxx"), ("#fff3a0", "....")]

# In the order of their fills, which are the same in every picture.
ACTIVITIES = ["compute", "pack", "send", "receive", "wait", "reduce", "delay"]

PANEL_WIDTH = 5.6  # inches


class PlotError(Exception):
    """A file or a request that cannot be drawn."""


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[[Axes], None]
    height: float = 4.2  # inches
    wide: bool = False  # has a row of the figure to itself


def literal(text: object) -> str:
    """Text that matplotlib shows as it is, and does not read as a formula."""
    shown = str(text).encode(errors="replace").decode().replace("$", r"\$")
    # A legend leaves out a label that starts with an underscore.
    return f"\N{ZERO WIDTH SPACE}{shown}" if shown.startswith("_") else shown


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)],
            "linestyle": DASHES[index % len(DASHES)], "markersize": 4, "linewidth": 1.3}


def fill_style(index: int) -> dict[str, Any]:
    colour, hatch = FILLS[index % len(FILLS)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "#333333", "linewidth": 0}


def height_for(rows: int) -> float:
    return max(2.6, 1.5 + 0.26 * rows)


def label_rows(axes: Axes, labels: Sequence[object]) -> None:
    """Names the rows 0, 1, ... of a chart of horizontal bars, from the top down."""
    axes.set_yticks(range(len(labels)), [literal(label) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)


def legend_beside(axes: Axes, **options: Any) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **options)


def grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def rows_of(panels: Sequence[Panel]) -> list[list[Panel]]:
    narrow = sum(not panel.wide for panel in panels)
    columns = min(3, math.ceil(math.sqrt(narrow))) if narrow != 3 else 3
    rows: list[list[Panel]] = []
    for panel in panels:
        if panel.wide or not rows or rows[-1][0].wide or len(rows[-1]) == columns:
            rows.append([])
        rows[-1].append(panel)
    return rows


def compose(panels: Sequence[Panel]) -> Figure:
    rows = rows_of(panels)
    columns = max(len(row) for row in rows)
    heights = [max(panel.height for panel in row) for row in rows]
    width = PANEL_WIDTH * max(columns, 2 if any(panel.wide for panel in panels) else 1.2)
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(rows), columns, height_ratios=heights)
    for down, row in enumerate(rows):
        for across, panel in enumerate(row):
            axes = figure.add_subplot(grid[down, :] if panel.wide else grid[down, across])
            axes.set_title(literal(panel.title), fontsize=10)
            axes.set_axisbelow(True)
            panel.draw(axes)
    return figure
