"""The tiles of a run or a plan, and which of them were dropped."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from halolab_tools.plot.canvas import Panel, Row, legend_beside
from halolab_tools.plot.charts import tiles_text

WITH_RANK, DROPPED = "#3d73b0", "#eadfc4"
MOST_BORDERS = 128  # in one direction


def draw(report: Row, axes: Axes) -> None:
    x_edges, y_edges = (np.cumsum([0, *report[key]]) for key in ("x_cells", "y_cells"))
    dropped = np.zeros(report["tiles"][::-1])
    columns, rows = np.array(report["dropped_tiles"], int).reshape(-1, 2).T
    dropped[rows, columns] = 1
    axes.pcolormesh(x_edges, y_edges, dropped, cmap=ListedColormap([WITH_RANK, DROPPED]),
                    vmin=0, vmax=1, rasterized=True)
    if max(report["tiles"]) <= MOST_BORDERS:
        style = {"color": "white", "linewidth": min(1, 25 / max(report["tiles"]))}
        axes.vlines(x_edges[1:-1], 0, y_edges[-1], **style)
        axes.hlines(y_edges[1:-1], 0, x_edges[-1], **style)
    axes.set(xlabel="i (cells)", ylabel="j (cells)", xlim=(0, x_edges[-1]), ylim=(0, y_edges[-1]))
    axes.set_box_aspect(np.clip(y_edges[-1] / x_edges[-1], 1 / 4, 2))
    legend_beside(axes, handles=[Patch(color=WITH_RANK, label="has a rank"),
                                 Patch(color=DROPPED, label="dropped")])


def panels(report: Row) -> list[Panel]:
    """Of a workload, as a solve drops no tile."""
    if report.get("method") != "workload" or "dropped_tiles" not in report:
        return []
    title = (f"{tiles_text(report['tiles'])} tiles: {report['ranks']:,} with a rank, "
             f"{len(report['dropped_tiles']):,} dropped")
    return [Panel(title, partial(draw, report))]
