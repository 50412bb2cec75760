"""A sweep: seconds, and speed-up and efficiency against the ideal."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator, PercentFormatter

from halolab_tools.plot.canvas import Panel, Row, grouped, line_style, literal
from halolab_tools.plot.estimates import caption, curve

IDEAL = {"color": "grey", "linewidth": 3, "alpha": 0.4, "zorder": 1}


def grid_of(row: Row) -> str:
    return repr([value for key, value in row.items() if key.partition(".")[0] == "grid"])


def with_baselines(rows: Sequence[Row], weak: bool) -> list[Row]:
    """Measures all series of a grid against one point: the fastest on the fewest ranks.

    The file's own speed-ups are within a series, and would flatter one that starts slowly.
    """
    measured = []
    for same_grid in grouped(rows, grid_of).values():
        base = min(same_grid, key=lambda row: (row["ranks"], row["seconds"]))
        for row in same_grid:
            growth = row["ranks"] / base["ranks"]
            speedup = (growth if weak else 1) * base["seconds"] / row["seconds"]
            measured.append({**row, "base": base, "speedup": speedup,
                             "efficiency": speedup / growth})
    return measured


def series_of(rows: Sequence[Row]) -> dict[str, list[Row]]:
    return {name or "measured": sorted(its_rows, key=lambda row: (row["ranks"], -row["seconds"]))
            for name, its_rows in grouped(rows, "{series}".format_map).items()}


def time_of(row: Row) -> Row:
    return {"median": row["seconds"], "low": row["seconds_low"], "high": row["seconds_high"],
            "samples": row["samples"], "noisy": row["noisy"]}


def ranks_axis(rows: Sequence[Row], note: str, axes: Axes) -> None:
    counts = sorted({row["ranks"] for row in rows})
    axes.set(xscale="log", xlabel=f"ranks{note}")
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)


def logarithmic_y(label: str, axes: Axes) -> None:
    axes.set(yscale="log", ylabel=label)
    low, high = axes.get_ylim()
    axes.set_ylim(low / 1.6, high * 1.6)  # wide enough for two labels
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


def draw_seconds(rows: Sequence[Row], axes: Axes) -> None:
    for index, (name, points) in enumerate(series_of(rows).items()):
        counts = [row["ranks"] for row in points]
        curve(axes, index, name, counts, list(map(time_of, points)))
        for row in points:
            if counts.count(row["ranks"]) > 1:  # only their tiles tell these apart
                axes.annotate(literal(row["tiles"]), (row["ranks"], row["seconds"]), (-6, 0),
                              textcoords="offset points", ha="right", va="center", fontsize=8)
    ranks_axis(rows, caption(list(map(time_of, rows))), axes)
    logarithmic_y("set-up and solve (s)", axes)
    axes.legend()


def draw_ratios(rows: Sequence[Row], key: str, axes: Axes) -> None:
    for index, (name, points) in enumerate(series_of(rows).items()):
        axes.plot([row["ranks"] for row in points], [row[key] for row in points],
                  label=literal(name), **line_style(index))
    base = rows[0]["base"]
    against = (f"{base['series'] or 'the time'} at ranks = {base['ranks']}"
               if all(row["base"] is base for row in rows)
               else "each grid's fastest point on its fewest ranks")
    ranks_axis(rows, literal(f"\nagainst {against}"), axes)
    axes.legend()


def draw_speedup(rows: Sequence[Row], label: str, axes: Axes) -> None:
    most = max(row["ranks"] for row in rows)
    for index, fewest in enumerate({row["base"]["ranks"] for row in rows}):
        axes.plot([fewest, most], [1, most / fewest], label=None if index else "ideal", **IDEAL)
    draw_ratios(rows, "speedup", axes)
    logarithmic_y(label, axes)


def draw_efficiency(rows: Sequence[Row], axes: Axes) -> None:
    axes.axhline(1, label="ideal", **IDEAL)
    draw_ratios(rows, "efficiency", axes)
    axes.set(ylabel="parallel efficiency", ylim=(0, 1.05 * axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def panels(report: Row) -> list[Panel]:
    weak = report["scaling"] == "weak"
    rows = with_baselines([row for row in report["results"] if row["seconds"]], weak)
    if not rows:
        return []
    label = "scaled speed-up" if weak else "speed-up"
    title = f"{report['scaling'].capitalize()} scaling"
    return [Panel(f"{title}: seconds", partial(draw_seconds, rows)),
            Panel(f"{title}: {label}", partial(draw_speedup, rows, label)),
            Panel(f"{title}: efficiency", partial(draw_efficiency, rows))]
