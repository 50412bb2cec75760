"""A sweep: seconds, speed-up and efficiency against the ideal, and where the time went."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from halolab_tools.plot import prediction
from halolab_tools.plot.canvas import Panel, Row, grouped, height_for, line_style, literal
from halolab_tools.plot.charts import stacked_bars
from halolab_tools.plot.estimates import caption, curve
from halolab_tools.plot.rank_axes import counts_axis, logarithmic_y
from halolab_tools.speedup import (
    SHARES, baseline_text, baselines, cores_of, counted, ranks_text, with_speedups)

IDEAL = {"color": "grey", "linewidth": 3, "alpha": 0.4, "zorder": 1}
SOLID = {"linestyle": "-"}  # dashes are kept for predictions


def series_of(rows: Sequence[Row]) -> dict[str, list[Row]]:
    return {name: sorted(its_rows, key=lambda row: (cores_of(row), -row["seconds"]))
            for name, its_rows in grouped(rows, "{series}".format_map).items()}


def time_of(row: Row) -> Row:
    return {"median": row["seconds"], "low": row["seconds_low"], "high": row["seconds_high"],
            "samples": row["samples"], "noisy": row["noisy"]}


def has_threads(rows: Sequence[Row]) -> bool:
    return any(row["threads"] > 1 for row in rows)


def cores_axis(rows: Sequence[Row], note: str, axes: Axes) -> None:
    label = "cores (ranks × threads)" if has_threads(rows) else "ranks"
    counts_axis(axes, set(map(cores_of, rows)), label + note)


def draw_seconds(rows: Sequence[Row], axes: Axes) -> None:
    for index, (name, points) in enumerate(series_of(rows).items()):
        counts = list(map(cores_of, points))
        curve(axes, index, name or "measured", counts, list(map(time_of, points)), **SOLID)
        for count, row in zip(counts, points):
            if counts.count(count) > 1:  # only their tiles tell these apart
                axes.annotate(literal(row["tiles"]), (count, row["seconds"]), (-6, 0),
                              textcoords="offset points", ha="right", va="center", fontsize=8)
    cores_axis(rows, caption(list(map(time_of, rows))), axes)
    is_workload = rows[0]["method"] == "workload"
    logarithmic_y(axes, "all steps (s)" if is_workload else "set-up and solve (s)")
    axes.legend()


def draw_ratios(rows: Sequence[Row], key: str, weak: bool, axes: Axes) -> None:
    for index, (name, points) in enumerate(series_of(rows).items()):
        axes.plot(list(map(cores_of, points)), [row[key] for row in points],
                  label=literal(name or "measured"), **line_style(index) | SOLID)
    cores_axis(rows, literal(f"\nagainst {baseline_text(rows, weak)}"), axes)
    axes.legend()


def draw_speedup(rows: Sequence[Row], label: str, weak: bool, axes: Axes) -> None:
    most = max(map(cores_of, rows))
    for index, fewest in enumerate(set(map(cores_of, baselines(rows, weak).values()))):
        axes.plot([fewest, most], [1, most / fewest], label=None if index else "ideal", **IDEAL)
    draw_ratios(rows, "speedup", weak, axes)
    logarithmic_y(axes, label)


def draw_efficiency(rows: Sequence[Row], weak: bool, axes: Axes) -> None:
    axes.axhline(1, label="ideal", **IDEAL)
    draw_ratios(rows, "efficiency", weak, axes)
    axes.set(ylabel="parallel efficiency", ylim=(0, 1.05 * axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def point_text(row: Row) -> str:
    where = (f"{ranks_text(row)} on {counted(row['nodes'], 'node')}, "
             f"{row['cells'].replace('x', '×')} cells in {row['tiles'].replace('x', '×')} tiles")
    return f"{row['series']}: {where}" if row["series"] else where


def draw_shares(rows: Sequence[Row], axes: Axes) -> None:
    stacked_bars(axes, [f"{cores_of(row):,}" for row in rows],
                 {part: [row[part] for row in rows] for part in SHARES}, prediction.SHARE_FILLS)
    # As labels of the axis, these would take the room of all the other panels.
    for line, row in enumerate(rows):
        axes.text(0.005, line, literal(point_text(row)), va="center", fontsize=8, clip_on=True,
                  bbox={"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1})
    axes.set_ylabel("cores" if has_threads(rows) else "ranks")
    axes.set(xlabel="share of the ranks' time while iterating", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def panels(report: Row) -> list[Panel]:
    weak = report["scaling"] == "weak"
    rows = with_speedups([row for row in report["results"] if row["seconds"]], weak)
    predicted = prediction.panels(
        report["predictions"], series_of([row for row in rows if row["seconds_per_iteration"]]))
    if not rows:
        return predicted
    label = "scaled speed-up" if weak else "speed-up"
    title = f"{report['scaling'].capitalize()} scaling"
    with_shares = [row for points in series_of(rows).values() for row in points
                   if row["compute"] is not None]
    shares = Panel("Where the time went, as measured", partial(draw_shares, with_shares),
                   height_for(len(with_shares)), wide=True)
    return [Panel(f"{title}: seconds", partial(draw_seconds, rows)),
            Panel(f"{title}: {label}", partial(draw_speedup, rows, label, weak)),
            Panel(f"{title}: efficiency", partial(draw_efficiency, rows, weak)),
            *([shares] if with_shares else []), *predicted]
