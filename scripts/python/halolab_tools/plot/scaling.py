"""A sweep: speed-up and efficiency against the ideal."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter, ScalarFormatter

from halolab_tools.plot.canvas import Panel, Row, grouped, line_style, literal

Series = dict[str, list[Row]]

IDEAL = {"color": "grey", "linewidth": 3, "alpha": 0.4, "zorder": 1}


def draw_series(series: Series, key: str, axes: Axes) -> None:
    for index, (name, rows) in enumerate(series.items()):
        axes.plot([row["ranks"] for row in rows], [row[key] for row in rows],
                  label=literal(name or "measured"), **line_style(index))
    counts = sorted({row["ranks"] for rows in series.values() for row in rows})
    axes.set(xscale="log", xlabel="ranks")
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
    axes.legend()


def draw_speedup(series: Series, label: str, axes: Axes) -> None:
    # Each series is measured against its own fewest ranks.
    most = max(rows[-1]["ranks"] for rows in series.values())
    for index, fewest in enumerate({rows[0]["ranks"] for rows in series.values()}):
        axes.plot([fewest, most], [1, most / fewest], label=None if index else "ideal", **IDEAL)
    draw_series(series, "speedup", axes)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.set_ylabel(label)


def draw_efficiency(series: Series, axes: Axes) -> None:
    axes.axhline(1, label="ideal", **IDEAL)
    draw_series(series, "efficiency", axes)
    axes.set(ylabel="parallel efficiency", ylim=(0, 1.05 * axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def panels(report: Row) -> list[Panel]:
    finished = [row for row in report["results"] if row["speedup"] is not None]
    series = grouped(sorted(finished, key=lambda row: int(row["ranks"])), "{series}".format_map)
    if not series:
        return []
    label = "scaled speed-up" if report["scaling"] == "weak" else "speed-up"
    title = f"{report['scaling'].capitalize()} scaling"
    return [Panel(title, partial(draw_speedup, series, label)),
            Panel(title, partial(draw_efficiency, series))]
