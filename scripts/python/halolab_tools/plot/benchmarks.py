"""The reports of halolab bench."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from halolab_tools.plot.canvas import Panel, Row, grouped, line_style
from halolab_tools.plot.charts import bars, time_curves
from halolab_tools.plot.estimates import NOISE, caption, curve, mark
from halolab_tools.plot.selection import choose


def curves(title: str, rows: Sequence[Row], series: str, x: str, x_label: str,
           y_label: str) -> list[Panel]:
    """One panel, or none without rows. `series` is a format that names a row's curve."""
    def draw(axes: Axes) -> None:
        time_curves(axes, grouped(rows, series.format_map), x, x_label, y_label)

    return [Panel(title, draw)] if rows else []


def exchange(report: Row, only: Sequence[str] = ()) -> list[Panel]:
    """For each direction and halo: the modes with each packing, then the packings of one mode."""
    patterns = grouped(report["results"], "{direction}, halo {halo}".format_map)
    names = [name.replace(",", "") for name in patterns]
    chosen = choose(names, only, len(names))
    modes = list(grouped(report["results"], "{mode}".format_map))
    times = [row["seconds"]["median"] for row in report["results"]]

    def panel(title: str, rows: Sequence[Row], series: str) -> Panel:
        def draw(axes: Axes) -> None:
            if report.get("eager_limit"):
                axes.axvline(report["eager_limit"], color="grey", linewidth=1, label="eager limit")
            time_curves(axes, grouped(rows, series.format_map), "bytes", "message (bytes)",
                        "time per exchange", modes)
            axes.legend(loc="upper left", ncols=2, fontsize="x-small")
            axes.set_ylim(min(times) / 2, max(times) * 2)

        return Panel(title, draw, height=3.6)

    found = []
    for kind, rows in (list(patterns.items())[index] for index in chosen):
        packings = {packing: its_rows
                    for packing, its_rows in grouped(rows, "{packing}".format_map).items()
                    if len({row["mode"] for row in its_rows}) > 1}
        found += [panel(f"{kind}: packing {packing}", its_rows, "{mode}")
                  for packing, its_rows in packings.items()]
        usual = [row for row in rows
                 if row["mode"] in ("nonblocking", "shared") or row["packing"] not in packings]
        if usual:
            found.append(panel(f"{kind}: packings compared", usual, "{mode}, {packing}"))
    return found


def datatypes(report: Row) -> list[Panel]:
    studies = grouped(report["results"], "{study}".format_map)
    life = "create, commit and free"
    return [*curves("Cost against calls made, at one size", studies.get("calls", []), "{type}",
                    "calls", "calls so far", life),
            *curves("Cost against size", studies.get("size", []), "{type}", "elements",
                    "size of the type (elements)", life),
            *curves("Made once or every time", studies.get("reuse", []), "{type}, {made}",
                    "elements", "size of the type (elements)", "time per use")]


def reduce(report: Row) -> list[Panel]:
    return curves("Finding the best of many values", report["results"], "{method}", "values",
                  "values", "time per reduction")


def scatter(report: Row) -> list[Panel]:
    return curves("Scattering tiles", report["results"], "{method}", "edge",
                  "edge of a tile (cells)", "time per scatter")


def draw_kernels(rows: Sequence[Row], axes: Axes) -> None:
    rates = [row["cells_per_second"] / 1e9 for row in rows]
    labels = [row["kernel"] + (f", halo {row['halo']}" if row.get("halo") else "") for row in rows]
    marks = [mark(row["seconds"]) for row in rows]
    bars(axes, labels, rates, [f"{rate:.3g}{noise}" for rate, noise in zip(rates, marks)])
    axes.set_xlabel("rate (10⁹ cells/s)" + (f"\n{NOISE} noisy" if any(marks) else ""))


def draw_threads(rows: Sequence[Row], axes: Axes) -> None:
    threads, wall = [row["threads"] for row in rows], [row["seconds"] for row in rows]
    curve(axes, 0, "wall", threads, wall)
    clocks = {"CPU, whole process": [row["process_cpu_seconds"] for row in rows],
              "CPU, main thread": [row["main_thread_cpu_seconds"] for row in rows]}
    for index, (clock, times) in enumerate(clocks.items(), 1):
        axes.plot(threads, times, label=clock, **line_style(index))
    axes.set(xlabel="threads" + caption(wall), ylabel="time for the same work (s)", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()


def memory(report: Row) -> list[Panel]:
    studies = grouped(report["results"], "{study}".format_map)
    return [Panel("Jacobi beside the triad", partial(draw_kernels, studies["kernels"])),
            Panel("Three clocks", partial(draw_threads, studies["threads"]))]


def panels(report: Row, only: Sequence[str] = ()) -> list[Panel]:
    benchmarks: dict[str, Callable[[Row], list[Panel]]] = {
        "exchange": partial(exchange, only=only), "datatypes": datatypes, "reduce": reduce,
        "scatter": scatter, "memory": memory}
    return benchmarks[report["benchmark"]](report)
