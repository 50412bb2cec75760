"""Finds out what each file is, and draws them all in one picture."""

import argparse
import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import matplotlib
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase

from halolab_tools.plot import (
    benchmarks, comparison, prediction, reports, scaling, solution, solution_file, timeline)
from halolab_tools.plot.canvas import Panel, PlotError, Row, compose
from halolab_tools.plot.charts import seconds_text
from halolab_tools.plot.upgrade import upgraded

FORMAT_VERSION = 1


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="halolab-plot",
        description="Draws any .h5 or .json that halolab wrote, and prints the picture's name.")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+",
                        help="an output, checkpoint, report, trace or sweep.json")
    parser.add_argument("-o", "--output", metavar="PICTURE", type=Path,
                        help="a .png, .pdf or .svg (default: the first FILE, ending in .png)")
    parser.add_argument("--field", metavar="NAME", help="a dataset to draw, or flux (default: u)")
    parser.add_argument("--lines", action="store_true", help="draw field lines or streamlines")
    parser.add_argument("--log", action="store_true", help="use logarithmic colours")
    parser.add_argument("--zoom", metavar=("LEFT", "RIGHT", "BOTTOM", "TOP"), type=float, nargs=4,
                        help="draw only this part of a field")
    parser.add_argument("--plain", action="store_true",
                        help="draw only the field: no tiles, no mark and no convergence")
    parser.add_argument("--no-tiles", action="store_true", help="leave out the tile borders")
    parser.add_argument("--no-mark", action="store_true",
                        help="leave out the mark of the largest residual")
    parser.add_argument("--only", metavar="WORDS", action="append", default=[],
                        help="the rows of a comparison, sections of a trace or patterns of a bench "
                             "whose names have these words, as in 'overlap 2x1'; repeatable")
    parser.add_argument("--window", metavar=("FROM", "TO"), type=float, nargs=2,
                        help="the milliseconds of a trace to draw (default: its start)")
    arguments = parser.parse_args()
    if arguments.window and not arguments.window[0] < arguments.window[1] < float("inf"):
        parser.error("--window: FROM must be less than TO")
    zoom = arguments.zoom
    if zoom and not (zoom[0] < zoom[1] and zoom[2] < zoom[3]):
        parser.error("--zoom: LEFT must be less than RIGHT, and BOTTOM less than TOP")
    return arguments


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns whatever is wrong with a file into one message that names it."""
    try:
        yield
    except PlotError as error:
        raise PlotError(f"cannot draw {path}: {error}") from error
    except OSError as error:
        raise PlotError(f"cannot read {path}: {error.strerror or error}") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PlotError(f"cannot draw {path}: it is not as halolab wrote it ({error!r})") from error


def readers(window: timeline.Window | None = None,
            only: Sequence[str] = ()) -> dict[str, Callable[[Row], list[Panel]]]:
    return {
        "run": reports.run, "compare": partial(comparison.panels, only=only), "plan": reports.plan,
        "check-mpi": reports.check_mpi, "bench": partial(benchmarks.panels, only=only),
        "sweep": scaling.panels, "trace": partial(timeline.panels, window=window, only=only)}


def read_report(path: Path) -> Row:
    try:
        report = json.loads(path.read_bytes())
    except ValueError as error:
        raise PlotError(f"it is neither HDF5 nor JSON ({error})") from error
    if not isinstance(report, dict) or report.get("command") not in readers():
        raise PlotError("it is not a report of halolab")
    if report["format_version"] > FORMAT_VERSION:
        raise PlotError(f"it has the newer format {report['format_version']}")
    return upgraded(report)


def move_curves_to_sweeps(found: dict[Path, Row]) -> None:
    """A curve of `plan` is drawn over the sweeps of its problem, and otherwise by itself."""
    sweeps = [report for report in found.values() if report["command"] == "sweep"]
    for path in [path for path, report in found.items() if "curve" in report]:
        with blaming(path):
            matches = [sweep for sweep in sweeps if prediction.fits(found[path], sweep)]
            for sweep in matches:
                sweep["predictions"].append(found[path])
        if matches:
            del found[path]


def report_panels(report: Row, window: timeline.Window | None = None,
                  only: Sequence[str] = ()) -> list[Panel]:
    panels = readers(window, only)[report["command"]](report)
    if not panels:
        raise PlotError("it holds no measurements")
    latency = report.get("simulated_latency")
    note = f"\nwith a simulated latency of {seconds_text(latency)}" if latency else ""
    return [replace(panel, title=panel.title + note) for panel in panels]


def of_file(panel: Panel, path: Path, named: bool) -> Panel:
    def draw(axes: Axes) -> None:
        with blaming(path):
            panel.draw(axes)

    return replace(panel, title=f"{path}\n{panel.title}" if named else panel.title, draw=draw)


def all_panels(arguments: argparse.Namespace) -> list[Panel]:
    solutions = []
    found = {}
    for path in arguments.files:
        with blaming(path):
            if h5py.is_hdf5(path):
                solutions.append(solution_file.read(path, arguments.field, arguments.zoom))
            else:
                found[path] = read_report(path)
    move_curves_to_sweeps(found)
    panels = []
    for path, report in found.items():
        with blaming(path):
            panels += [of_file(panel, path, named=len(solutions) + len(found) > 1)
                       for panel in report_panels(report, arguments.window, arguments.only)]
    style = solution.Style(tiles=not (arguments.no_tiles or arguments.plain),
                           residual=not (arguments.no_mark or arguments.plain),
                           convergence=not arguments.plain, lines=arguments.lines,
                           log=arguments.log)
    return [*(solution.panels(solutions, style) if solutions else []), *panels]


def draw_picture(arguments: argparse.Namespace) -> Path:
    panels = all_panels(arguments)
    picture: Path = arguments.output or arguments.files[0].with_suffix(".png")
    kind = picture.suffix[1:].lower()
    if picture.exists() and any(picture.samefile(path) for path in arguments.files):
        raise PlotError(f"the picture would overwrite {picture}")
    if kind not in FigureCanvasBase.get_supported_filetypes():
        raise PlotError(f"{picture} must end in the name of a picture format, such as .png or .pdf")
    # An earlier picture is kept unless this one can be drawn.
    drawn = io.BytesIO()
    with matplotlib.rc_context({"font.size": 9, "legend.fontsize": 8, "hatch.linewidth": 0.5}):
        compose(panels).savefig(drawn, format=kind, dpi=110)
    picture.write_bytes(drawn.getvalue())
    return picture


def main() -> int:
    try:
        print(draw_picture(parse()))
    except (PlotError, OSError) as error:
        print(f"halolab-plot: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, PlotError) else 1
    return 0
