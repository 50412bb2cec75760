"""The kinds of chart that reports have in common."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from halolab_tools.plot.canvas import Row, fill_style, label_rows, legend_beside, literal
from halolab_tools.plot.estimates import caption, curve


def tiles_text(tiles: list[int]) -> str:
    return "×".join(map(str, tiles))


def an_iteration(method: str | None) -> str:
    return "a step" if method == "workload" else "an iteration"


def seconds_text(seconds: float) -> str:
    return str(EngFormatter(unit="s")(float(f"{seconds:.3g}")))


def seconds_axis(axes: Axes, label: str) -> None:
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter(EngFormatter(unit="s"))


def bars(axes: Axes, labels: Sequence[object], lengths: Sequence[float], texts: Sequence[str],
         errors: Sequence[Sequence[float]] | None = None) -> None:
    """A horizontal bar for each label, with a text at its end."""
    drawn = axes.barh(range(len(labels)), lengths, xerr=errors, color="#8fb4dc")
    axes.bar_label(drawn, [literal(text) for text in texts], padding=4, fontsize=8)
    label_rows(axes, labels)
    axes.margins(x=0.35)
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", alpha=0.3)


def stacked_bars(axes: Axes, labels: Sequence[object], parts: Mapping[str, Sequence[float]],
                 fills: Sequence[str] = ()) -> None:
    """A part has the fill of its place in `fills`, or else of its place in `parts`."""
    starts = [0.0] * len(labels)
    for name, lengths in parts.items():
        axes.barh(range(len(labels)), lengths, left=starts, label=literal(name),
                  **fill_style(list(fills or parts).index(name)))
        starts = [start + length for start, length in zip(starts, lengths)]
    label_rows(axes, labels)
    axes.set_xlim(0, 1.04 * max(starts) or 1)
    axes.locator_params(axis="x", nbins=5)
    if parts:
        legend_beside(axes)


def time_curves(axes: Axes, series: Mapping[str, Sequence[Row]], x: str, x_label: str,
                y_label: str, styles: Sequence[str] = ()) -> None:
    """The median `seconds` of each series against its key `x`, on logarithmic axes.

    Charts that list the same names in `styles` draw a series of one name alike.
    """
    for name, rows in series.items():
        ordered = sorted(rows, key=lambda row: float(row[x]))
        index = [*styles, *series].index(name)
        curve(axes, index, name, [row[x] for row in ordered], [row["seconds"] for row in ordered])
    note = caption([row["seconds"] for rows in series.values() for row in rows])
    axes.set(xscale="log", yscale="log", xlabel=x_label + note, ylabel=f"{y_label} (s)")
    # Whole decades, so that a flat curve looks flat and the axis has labels.
    low, high = (math.log10(limit) for limit in axes.get_ylim())
    axes.set_ylim(10.0 ** math.floor(low), 10.0 ** math.ceil(high))
    axes.minorticks_off()  # on a dozen charts, they take longer to lay out than all the rest
    axes.grid(alpha=0.3)
    axes.legend()
