"""The report of halolab compare."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from halolab_tools.plot.canvas import ACTIVITIES, Panel, Row, height_for
from halolab_tools.plot.charts import (
    an_iteration, bars, seconds_axis, seconds_text, stacked_bars, tiles_text)
from halolab_tools.plot.estimates import caption, mark, spread
from halolab_tools.plot.selection import choose, shortfall

MOST_ROWS = 36
BARE = "seconds_per_bare_exchange"
NO_FIGURE = {"median": 0.0, "samples": 0}


def name_of(row: Row) -> str:
    tiles = tiles_text(row["tiles"]) + (" uneven" if row["uneven"] else "")
    phases = " in phases" if row["corners"] == "phases" else ""
    return f"{row['mode']} {tiles} halo {row['halo']} {row['packing']}".rstrip() + phases


def remark(row: Row, unit: str) -> str:
    if row["status"] != "ok":
        return str(row["status"])
    time, paired = row["seconds_per_iteration"], row["ratio_to_best"]
    seconds = seconds_text(time["median"])
    figure = (f"{paired['median']:.2f}×{mark(paired)}, {seconds} {unit}" if paired
              else seconds + mark(time))
    remarks = [figure, "buffered" if row["buffered"] else "",
               "" if row["same_bits"] else "WRONG BITS"]
    return ", ".join(filter(None, remarks))


def draw_estimates(axes: Axes, rows: Sequence[Row], key: str, remarks: Sequence[str],
                   advice: str | None) -> str:
    """A bar for each row, with the recommended one in bold. Returns their caption."""
    figures = [row[key] for row in rows]
    lengths = [each or NO_FIGURE for each in figures]
    names = list(map(name_of, rows))
    bars(axes, names, [each["median"] for each in lengths], remarks, spread(lengths))
    if advice in names:
        axes.patches[names.index(advice)].set_facecolor("#1b4f8a")
        axes.get_yticklabels()[names.index(advice)].set_fontweight("bold")
    axes.spines[["top", "right"]].set_visible(False)  # the remarks may reach beyond them
    return caption([each for each in figures if each])


def draw_figures(rows: Sequence[Row], unit: str, paired: bool, advice: str | None,
                 axes: Axes) -> None:
    key = "ratio_to_best" if paired else "seconds_per_iteration"
    note = draw_estimates(axes, rows, key, [remark(row, unit) for row in rows], advice)
    if paired:
        axes.axvline(1, color="grey", linewidth=0.8)
        axes.set_xlabel(f"time relative to the best row, round by round{note}")
    else:
        seconds_axis(axes, f"time of {unit}{note}")


def bare_remark(row: Row) -> str:
    bare = row[BARE]
    return seconds_text(bare["median"]) + mark(bare) if bare else str(row["status"])


def draw_bare_exchanges(rows: Sequence[Row], advice: str | None, axes: Axes) -> None:
    note = draw_estimates(axes, rows, BARE, list(map(bare_remark, rows)), advice)
    seconds_axis(axes, f"time of a bare exchange, with no computation to wait for{note}")


def shares_of(row: Row) -> Row:
    shares, delay = row["shares"] or {}, row["delay_share"]
    return {**shares, "compute": shares["compute"] - delay, "delay": delay} if delay else shares


def draw_shares(rows: Sequence[Row], axes: Axes) -> None:
    shares = list(map(shares_of, rows))
    stacked_bars(axes, list(map(name_of, rows)), {
        name: [each.get(name, 0) for each in shares]
        for name in ACTIVITIES if any(name in each for each in shares)}, ACTIVITIES)
    axes.set(xlabel="share of the time", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def panels(report: Row, only: Sequence[str] = ()) -> list[Panel]:
    results = report["results"]
    if not results:
        return []
    names = list(map(name_of, results))
    advice = name_of(report["recommendation"]) if report["recommendation"] else None
    urgent = [index for index, row in enumerate(results)
              if names[index] == advice or row["same_bits"] is False]
    rows = [results[index] for index in choose(names, only, MOST_ROWS, urgent)]
    paired = any(row["ratio_to_best"] for row in results)
    unit = an_iteration(report.get("method"))
    title = f"Recommended: {advice}" if advice else "Exchanges compared"
    height = height_for(len(rows)) + 0.4
    found = [Panel(title + shortfall(len(rows), len(names), "rows"),
                   partial(draw_figures, rows, unit, paired, advice), height),
             Panel("Where the time goes", partial(draw_shares, rows), height)]
    if any(row[BARE] for row in rows):
        draw = partial(draw_bare_exchanges, rows, advice)
        found.append(Panel("The exchange alone", draw, height))
    return found
