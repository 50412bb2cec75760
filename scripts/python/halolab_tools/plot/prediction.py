"""The scaling curves that `plan` predicts, alone or over a sweep's measurements.

Only a measurement has a marker. A prediction is a dashed line, and is called one wherever it is.
"""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from halolab_tools.plot.canvas import (
    ACTIVITIES, Panel, Row, fill_style, legend_beside, line_style, literal)
from halolab_tools.plot.charts import an_iteration, tiles_text
from halolab_tools.plot.rank_axes import counts_axis, logarithmic_y
from halolab_tools.speedup import SHARES

# The fills are those of the same activities in a trace.
SHARE_FILLS = ["exchange" if name == "wait" else name for name in ACTIVITIES]
UNTIMED = {"deadlock": "would hang", "no-fit": "no fit"}
MOST_SHARE_PANELS = 2


def fits(curve: Row, sweep: Row) -> bool:
    """Whether a report of `plan` is of the grid and the method that a sweep measured."""
    problem = "x".join(map(str, curve["cells"])), curve["method"]
    return sweep["scaling"] == "strong" and any(
        (row["cells"], row["method"]) == problem for row in sweep["results"])


def name_of(curve: Row) -> str:
    return str(curve.get("series") or f"{curve['method']}, {curve['mode']}")


def premises_text(curves: Sequence[Row]) -> str:
    names = {"on_node": "links in a node", "off_node": "network", "cell": "speed of a cell"}
    assumed = [name for key, name in names.items()
               if any(curve["premises"][key]["origin"] == "assumed" for curve in curves)]
    return ("a model of one thread a rank"
            + (f"; assumed: {', '.join(assumed)}" if assumed else ""))


def draw_curve(curve: Row, number: int, colour: str, axes: Axes) -> None:
    """Counts without a time are marked at the foot of the chart, in a line for each curve."""
    points = curve["curve"]
    axes.plot([point["ranks"] for point in points],
              [(point["iteration_seconds"] or {}).get("total", math.nan) for point in points],
              label=literal(f"predicted: {name_of(curve)}"), color=colour, linestyle="--")
    for point in points:
        if point["verdict"] in UNTIMED:
            axes.text(point["ranks"], 0.01 + 0.04 * number, UNTIMED[point["verdict"]], color=colour,
                      fontsize=7, ha="center", va="bottom", transform=axes.get_xaxis_transform())


def ranks_axis(axes: Axes, points: Sequence[Row], label: str) -> None:
    counts = {point["ranks"] for point in points}
    counts_axis(axes, counts, label)
    axes.set_xlim(min(counts) / 1.4, max(counts) * 1.4)


def draw_iterations(curves: Sequence[Row], measured: Mapping[str, Sequence[Row]],
                    axes: Axes) -> None:
    for index, (name, rows) in enumerate(measured.items()):
        axes.plot([row["ranks"] for row in rows], [row["seconds_per_iteration"] for row in rows],
                  label=literal(f"measured: {name}" if name else "measured"), zorder=3,
                  **{**line_style(index), "linestyle": "", "markersize": 5})
    for number, curve in enumerate(curves):
        series = curve.get("series", name_of(curve))
        index = list(measured).index(series) if series in measured else len(measured) + number
        draw_curve(curve, number, line_style(index)["color"], axes)
    points = [*(point for curve in curves for point in curve["curve"]),
              *(row for rows in measured.values() for row in rows)]
    ranks_axis(axes, points, f"ranks\ndashed: {premises_text(curves)}")
    logarithmic_y(axes, f"time of {an_iteration(curves[0]['method'])}")
    axes.yaxis.set_major_formatter(EngFormatter(unit="s"))
    axes.legend()


def timed_points(curve: Row) -> list[Row]:
    return [point for point in curve["curve"] if point["iteration_seconds"]]


def draw_shares(curve: Row, axes: Axes) -> None:
    counts = [point["ranks"] for point in curve["curve"]]
    times = [point["iteration_seconds"] for point in curve["curve"]]
    below = [0.0] * len(counts)
    for part in SHARES:
        above = [start + time[part] / time["total"] if time else math.nan
                 for start, time in zip(below, times)]
        axes.fill_between(counts, below, above, label=part, alpha=0.6,
                          **fill_style(SHARE_FILLS.index(part)))
        axes.plot(counts, above, color="#333333", linestyle="--", linewidth=0.8)
        below = above
    ranks_axis(axes, curve["curve"], "ranks")
    axes.set(ylabel=f"share of {an_iteration(curve['method'])}", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(axes)


def panels(curves: Sequence[Row], measured: Mapping[str, Sequence[Row]]) -> list[Panel]:
    """`measured` has the rows of each series."""
    if not curves:
        return []
    title = ("Measured points, and what plan predicts" if measured
             else f"Predicted, not measured: {tiles_text(curves[0]['cells'])} cells")
    with_times = [curve for curve in curves if len(timed_points(curve)) > 1]
    return [Panel(title, partial(draw_iterations, curves, measured), wide=True),
            *(Panel(f"Predicted, not measured: {name_of(curve)}", partial(draw_shares, curve),
                    height=2.4, wide=True)
              for curve in with_times[:MOST_SHARE_PANELS])]
