"""The reports of run, compare, plan and check-mpi."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from halolab_tools.plot.canvas import ACTIVITIES, Panel, Row, grouped, height_for
from halolab_tools.plot.charts import SECONDS, bars, spread, stacked_bars

NO_TIME = {"median": 0.0, "low": 0.0, "high": 0.0}


def tiles_text(tiles: list[int]) -> str:
    return "×".join(map(str, tiles))


def seconds_axis(axes: Axes, label: str) -> None:
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter(EngFormatter(unit="s"))


def run(report: Row) -> list[Panel]:
    phases = {name: time for name, time in report.get("seconds", {}).items() if name != "total"}
    levels = grouped(report.get("timings", []), lambda row: tiles_text(row["cells"]))

    def draw_phases(axes: Axes) -> None:
        bars(axes, list(phases), list(phases.values()),
             [SECONDS(float(f"{time:.3g}")) for time in phases.values()])
        seconds_axis(axes, "wall time of the slowest rank")

    def draw_levels(axes: Axes) -> None:
        operations = grouped(report["timings"], lambda row: str(row["operation"]))
        stacked_bars(axes, list(levels), {
            name: [sum(row["seconds"]["slowest"] for row in rows if row["operation"] == name)
                   for rows in levels.values()] for name in operations})
        axes.set_ylabel("level (cells)")
        seconds_axis(axes, "wall time of the slowest rank")

    title = f"{report['method']} on {tiles_text(report['tiles'])} tiles: {report['status']}"
    return [*([Panel(title, draw_phases, height_for(len(phases)))] if phases else []),
            *([Panel("Time by level", draw_levels, height_for(len(levels)))] if levels else [])]


def compare_remark(row: Row) -> str:
    if row["status"] != "ok":
        return str(row["status"])
    remarks = [f"{row['ratio']:.2f}×" if row.get("ratio") else "",
               "buffered" if row["buffered"] else "", "" if row["same_bits"] else "WRONG BITS"]
    return ", ".join(filter(None, remarks))


def compare(report: Row) -> list[Panel]:
    rows = report["results"]
    labels = [f"{row['mode']} {tiles_text(row['tiles'])}" for row in rows]

    def draw_times(axes: Axes) -> None:
        times = [row.get("seconds_per_iteration") or NO_TIME for row in rows]
        bars(axes, labels, [each["median"] for each in times], list(map(compare_remark, rows)),
             spread(times))
        seconds_axis(axes, "time per iteration (median and confidence interval)")

    def draw_shares(axes: Axes) -> None:
        stacked_bars(axes, labels, {
            name: [row["shares"][name] if row.get("shares") else 0 for row in rows]
            for name in ["compute", "pack", "wait", "reduce"]}, ACTIVITIES)
        axes.set(xlabel="share of the time", xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1))

    height = height_for(len(rows))
    return [Panel("Modes compared, with the ratio to nonblocking", draw_times, height),
            Panel("Where the time goes", draw_shares, height)]


def plan(report: Row) -> list[Panel]:
    modes = report["modes"]

    def draw(key: str, axes: Axes) -> None:
        bars(axes, [row["mode"] for row in modes], [row[key] or 0 for row in modes],
             ["deadlock" if row[key] is None else row["verdict"] for row in modes])
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel("longest chain of dependent messages (messages)")

    title = f"{tiles_text(report['cells'])} cells on {tiles_text(report['tiles'])} tiles"
    chains = {"longest_chain": f"eager limit {report['eager_limit']} bytes",
              "longest_chain_unbuffered": "no message buffered"}
    return [Panel(f"{title}, {case}", partial(draw, key), height_for(len(modes)))
            for key, case in chains.items()]


def check_mpi(report: Row) -> list[Panel]:
    checks = report["checks"]

    def draw(axes: Axes) -> None:
        bars(axes, [check["name"] for check in checks], [check["cases"] for check in checks],
             ["passed" if check["passed"] else "FAILED" for check in checks])
        axes.set_xlabel("cases run")

    passed = sum(check["passed"] for check in checks)
    return [Panel(f"{passed} of {len(checks)} checks passed", draw, height_for(len(checks)))]
