"""The reports of run, plan and check-mpi."""

from functools import partial

from matplotlib.axes import Axes

from halolab_tools.plot import prediction, tiles
from halolab_tools.plot.canvas import Panel, Row, grouped, height_for
from halolab_tools.plot.charts import bars, seconds_axis, seconds_text, stacked_bars, tiles_text


def run(report: Row) -> list[Panel]:
    phases = {name: time for name, time in report.get("seconds", {}).items() if name != "total"}
    levels = grouped(report.get("timings", []), lambda row: tiles_text(row["cells"]))

    def draw_phases(axes: Axes) -> None:
        bars(axes, list(phases), list(phases.values()), list(map(seconds_text, phases.values())))
        seconds_axis(axes, "wall time of the slowest rank")

    def draw_levels(axes: Axes) -> None:
        operations = grouped(report["timings"], lambda row: str(row["operation"]))
        stacked_bars(axes, list(levels), {
            name: [sum(row["seconds"]["slowest"] for row in rows if row["operation"] == name)
                   for rows in levels.values()] for name in operations})
        axes.set_ylabel("level (cells)")
        seconds_axis(axes, "wall time of the slowest rank")

    title = f"{report['method']} on {tiles_text(report['tiles'])} tiles: {report['status']}"
    return [*tiles.panels(report),
            *([Panel(title, draw_phases, height_for(len(phases)))] if phases else []),
            *([Panel("Time by level", draw_levels, height_for(len(levels)))] if levels else [])]


def plan(report: Row) -> list[Panel]:
    if "curve" in report:
        return prediction.panels([report], {})
    modes = report["modes"]

    def draw(key: str, axes: Axes) -> None:
        bars(axes, [row["mode"] for row in modes], [row[key] or 0 for row in modes],
             ["deadlock" if row[key] is None else row["verdict"] for row in modes])
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel("longest chain of dependent messages (messages)")

    title = f"{tiles_text(report['cells'])} cells on {tiles_text(report['tiles'])} tiles"
    chains = {"longest_chain": f"eager limit {report['eager_limit']} bytes",
              "longest_chain_unbuffered": "no message buffered"}
    return [*tiles.panels(report),
            *(Panel(f"{title}, {case}", partial(draw, key), height_for(len(modes)))
              for key, case in chains.items())]


def check_mpi(report: Row) -> list[Panel]:
    checks = report["checks"]

    def draw(axes: Axes) -> None:
        bars(axes, [check["name"] for check in checks], [check["cases"] for check in checks],
             ["passed" if check["passed"] else "FAILED" for check in checks])
        axes.set_xlabel("cases run")

    passed = sum(check["passed"] for check in checks)
    return [Panel(f"{passed} of {len(checks)} checks passed", draw, height_for(len(checks)))]
