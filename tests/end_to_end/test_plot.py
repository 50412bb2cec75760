"""halolab-plot draws what each command really writes, and puts things in their places."""

import itertools
import json
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose, assert_array_equal

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
sys.path.insert(0, str(SCRIPTS / "python"))

from halolab_tools.plot import cli, fields, solution, solution_file  # noqa: E402
from halolab_tools.plot.blocks import even_starts  # noqa: E402
from halolab_tools.plot.canvas import compose, literal  # noqa: E402

pytestmark = pytest.mark.side_by_side

CASE = """
grid = { cells = [24, 10], x = [-1, 2], y = [10, 12] }
equation.source = "x + y"
"""


def plot(halolab, *arguments):
    return subprocess.run([SCRIPTS / "halolab-plot", *arguments], cwd=halolab.folder, text=True,
                          capture_output=True, timeout=60, check=False)


def drawn(path):
    """The axes of a report's picture, all of which must be labelled."""
    figure = compose(cli.report_panels(cli.read_report(path)))
    assert all(axes.get_title() and axes.get_xlabel() for axes in figure.axes)
    return figure.axes


def test_a_picture_is_written_beside_the_file_whatever_its_name(halolab):
    halolab("run", halolab.write(CASE, r"cost $\x{$.toml"))
    result = plot(halolab, r"cost $\x{$.out.h5")
    assert (result.returncode, result.stdout) == (0, "cost $\\x{$.out.png\n"), result.stderr
    assert (halolab.folder / result.stdout.strip()).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["multigrid", "direct"])
def test_the_field_its_tiles_and_its_largest_residual_are_in_place(halolab, method):
    report = halolab.report("run", halolab.write(CASE), ranks=2,
                            settings={"decomposition.x_cells": "[8, 16]", "solver.method": method})
    path = halolab.folder / report["output"]
    field, convergence = compose(solution.panels([solution_file.read(path, None)])).axes
    border, mark = field.lines
    assert list(field.images[0].get_extent()) == [-1, 2, 10, 12]
    assert_allclose(border.get_xdata(), 0, atol=1e-12)
    assert_allclose(mark.get_xydata(), [[report["residual"]["x"], report["residual"]["y"]]])
    with h5py.File(path) as file:
        assert_array_equal(field.images[0].get_array(), file["u"])
        assert_array_equal(convergence.lines[0].get_ydata(), file["history/residual"])


def picture_of(halolab, monkeypatch, *arguments):
    """The figure that these arguments give, laid out and rendered."""
    monkeypatch.chdir(halolab.folder)
    monkeypatch.setattr(sys, "argv", ["halolab-plot", *arguments])
    figure = compose(cli.all_panels(cli.parse()))
    FigureCanvasAgg(figure).draw()
    return figure


def legend_of(axes):
    return [text.get_text() for text in axes.get_legend().texts] if axes.get_legend() else []


@pytest.mark.parametrize("x, y", [
    ([-0.002, 0.002], [-0.002, 0.002]), ([-0.002, 0.002], [0, 0.015]), ([-0.03, 0.03], [0, 0.09]),
    ([-25000, 25000], [0, 50000]), ([1000.001, 1000.002], [0, 0.001])])
def test_the_labels_of_a_field_stay_apart(halolab, monkeypatch, x, y):
    halolab("run", halolab.write(CASE), settings={"grid.x": x, "grid.y": y})
    field = picture_of(halolab, monkeypatch, "case.out.h5").axes[0]
    boxes = [label.get_window_extent() for label in field.get_xticklabels()
             if x[0] <= label.get_position()[0] <= x[1]]
    assert len(boxes) >= 2
    assert all(left.x1 + 2 < right.x0 for left, right in itertools.pairwise(boxes))


@pytest.mark.parametrize("flags, left", [
    ([], ["tile", "largest"]), (["--no-tiles"], ["largest"]), (["--no-mark"], ["tile"]),
    (["--no-tiles", "--no-mark"], [])])
def test_borders_and_the_mark_can_be_left_out(halolab, monkeypatch, flags, left):
    halolab("run", halolab.write(CASE), ranks=2)
    field = picture_of(halolab, monkeypatch, "case.out.h5", *flags).axes[0]
    assert [line.get_label().split()[0] for line in field.lines] == left
    assert [text.split()[0] for text in legend_of(field)] == left


@pytest.mark.parametrize("value", [np.inf, -1.7e308])
def test_a_value_off_the_colour_bar_has_a_colour_and_a_key(halolab, monkeypatch, value):
    halolab("run", halolab.write(CASE))
    with h5py.File(halolab.folder / "case.out.h5", "r+") as file:
        file["u"][:, :8] = value  # where x < 0
        others = file["u"][:, 8:]
    figure = picture_of(halolab, monkeypatch, "case.out.h5", "--no-mark")
    field = figure.axes[0]
    across, up = field.transData.transform((-0.5, 11)).astype(int)
    (key,) = field.get_legend().get_patches()
    assert_allclose(np.asarray(figure.canvas.buffer_rgba())[-up, across] / 255, key.get_facecolor())
    assert key.get_facecolor() != (1, 1, 1, 1)
    assert field.images[0].get_clim() == (others.min(), others.max())


def test_a_zoom_shows_every_cell_of_its_part_and_outlines_regions(halolab, monkeypatch):
    name = r"_$\x{$"
    strip = f"regions.'{name}' = {{ where = 'abs(x - 0.5) < 0.25 && abs(y - 11.1) < 0.1' }}"
    halolab("run", halolab.write(CASE + strip), ranks=2)
    zoom = "--zoom", "0", "1", "11", "99"
    (field,) = picture_of(halolab, monkeypatch, "case.out.h5", "--plain", *zoom).axes
    assert_allclose([*field.get_xlim(), *field.get_ylim()], [0, 1, 11, 12])
    assert_array_equal(field.images[0].get_array(), halolab.dataset("case.out.h5", "u")[5:, 8:16])
    assert legend_of(field) == ["region"] and not field.lines
    corners = np.concatenate(field.collections[-1].get_segments())
    assert_allclose([corners.min(axis=0), corners.max(axis=0)], [[0.25, 11], [0.75, 11.2]])
    assert [text.get_text() for text in field.texts] == [literal(name)]
    outside = plot(halolab, "case.out.h5", "--zoom", "3", "4", "10", "12")
    assert outside.returncode == 2 and "x runs from -1 to 2" in outside.stderr


@pytest.mark.parametrize("stored, slope", [('["flux"]', 3), ('["u"]', 1)])
def test_lines_follow_the_flux_or_else_the_fall_of_u(halolab, monkeypatch, stored, slope):
    walls = {f"boundary.{side}.value": "x + y" for side in ("left", "right", "bottom", "top")}
    halolab("run", halolab.write(CASE), settings={
        **walls, "equation": "{ coefficient_y = 3 }", "output.fields": stored})
    field = picture_of(halolab, monkeypatch, "case.out.h5", "--lines").axes[0]
    steps = np.concatenate([np.diff(line, axis=0) for line in field.collections[-1].get_segments()])
    assert steps.max() <= 0 and steps.sum() < -10
    assert_allclose(steps[:, 1], slope * steps[:, 0], atol=1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_logarithmic_colours_give_each_decade_the_same_room(halolab, monkeypatch, sign):
    settings = {"equation.source": f"{sign}*10^(x + 1)", "output.fields": '["source"]'}
    halolab("run", halolab.write(CASE), settings=settings)
    figure = picture_of(halolab, monkeypatch, "case.out.h5", "--log", "--field", "source")
    image = figure.axes[0].images[0]
    assert_allclose(np.diff(image.norm(image.get_array()[0])), sign / 23)


def test_holes_are_blank(halolab, monkeypatch):
    halolab("run", halolab.write(CASE), settings={"equation.coefficient": "x > 0"})
    figure = picture_of(halolab, monkeypatch, "case.out.h5", "--no-mark")
    field = figure.axes[0]
    across, up = field.transData.transform((-0.5, 11)).astype(int)
    assert_array_equal(np.asarray(figure.canvas.buffer_rgba())[-up, across], 255)
    assert legend_of(field) == ["hole"]


def test_the_flux_is_drawn_as_its_magnitude_and_direction(halolab, monkeypatch):
    exact = "x * x - y * y"  # whose flux is (-2x, 2y)
    halolab("run", halolab.write('grid = { cells = [40, 30], x = [1, 2], y = [1, 2] }'), settings={
        "output.fields": '["flux"]', "equation.source": 0,
        **{f"boundary.{side}.value": exact for side in ("left", "right", "bottom", "top")}})
    field = picture_of(halolab, monkeypatch, "case.out.h5", "--field", "flux").axes[0]
    x, y = np.meshgrid(*(halolab.dataset("case.out.h5", name) for name in "xy"))
    assert_allclose(field.images[0].get_array(), 2 * np.hypot(x, y), rtol=5e-3)
    (arrows,) = field.collections
    assert_allclose(np.arctan2(arrows.V, arrows.U), np.arctan2(arrows.Y, -arrows.X), atol=5e-3)


def test_a_name_that_starts_with_an_underscore_keeps_its_legend(halolab, monkeypatch):
    halolab("run", halolab.write(CASE, "_old.toml"))
    (entry,) = legend_of(picture_of(halolab, monkeypatch, "_old.out.h5").axes[1])
    assert entry.endswith("_old.out.h5: converged")


def test_a_large_field_is_read_in_pieces(tmp_path):
    with h5py.File(tmp_path / "large.h5", "w") as file:
        never_written = file.create_dataset("u", (8, 4_096_000), dtype="f8", fillvalue=3)
        tracemalloc.start()
        blocks = fields.read_blocks(partial(fields.cells_of, never_written),
                                    fields.Window(*map(range, never_written.shape)),
                                    tuple(map(even_starts, never_written.shape)))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert_array_equal(blocks.shown(), np.full((8, 1024), 3))
    assert_array_equal(blocks.count, 4000)
    assert peak < 30e6


@pytest.mark.parametrize("version, code", [(1, 0), (2, 0), (3, 2)])
def test_only_a_newer_format_of_output_is_refused(halolab, monkeypatch, version, code):
    halolab("run", halolab.write(CASE))
    with h5py.File(halolab.folder / "case.out.h5", "r+") as file:
        file.attrs["format_version"] = version
    monkeypatch.setattr(sys, "argv", ["halolab-plot", str(halolab.folder / "case.out.h5")])
    assert cli.main() == code


@pytest.mark.parametrize("command, panels", [
    (["run", "case.toml", "--set=solver.method=multigrid"], 2),
    (["run", "case.toml", "--set=solver.method=direct"], 2),
    (["plan", "case.toml", "--ranks", "4"], 2), (["check-mpi"], 1),
    (["bench", "datatypes", "--quick"], 3), (["bench", "reduce", "--quick"], 1),
    (["bench", "scatter", "--quick"], 1), (["bench", "memory", "--quick"], 2)])
def test_every_report_is_drawn(halolab, command, panels):
    halolab.write(CASE)
    halolab(*command, "--json", "report.json")
    assert len(drawn(halolab.folder / "report.json")) == panels


def test_every_timing_of_an_exchange_is_on_a_curve(halolab):
    halolab("bench", "exchange", "--quick", "--json", "report.json", ranks=2)
    rows = json.loads((halolab.folder / "report.json").read_text())["results"]
    assert {(row["bytes"], row["seconds"]["median"]) for row in rows} == {
        tuple(point) for axes in drawn(halolab.folder / "report.json")
        for curve in axes.containers for point in curve.lines[0].get_xydata()}


def test_a_comparison_shows_its_deadlock_and_a_timeline_for_each_mode(halolab):
    halolab("compare", halolab.write(CASE), "--modes", "ssend,sendrecv,nonblocking", "--repeats", 2,
            "--iterations", 5, "--json", "report.json", "--trace", "trace.json", ranks=2,
            settings={"exchange.deadlock_after": 0.1})
    times, _, bare = drawn(halolab.folder / "report.json")
    rows = json.loads((halolab.folder / "report.json").read_text())["results"]
    figures = [row.get("ratio_to_best") or row["seconds_per_iteration"] for row in rows]
    assert [bar.get_width() for bar in times.patches] == [
        figure["median"] if figure else 0 for figure in figures]
    assert times.texts[[row["mode"] for row in rows].index("ssend")].get_text() == "deadlock"
    assert [bar.get_width() > 0 for bar in bare.patches] == [row["mode"] != "ssend" for row in rows]
    (timeline,) = drawn(halolab.folder / "trace.json")
    assert {"sendrecv", "nonblocking"} <= {text.get_text().split()[0] for text in timeline.texts}


def test_a_plan_shows_the_chain_that_buffering_hides(halolab):
    halolab("plan", halolab.inputs / "deadlock.toml", "--ranks", 6, "--json", "plan.json")
    buffered, unbuffered = drawn(halolab.folder / "plan.json")
    blocking, chain = 0, 2
    assert [axes.patches[chain].get_width() for axes in (buffered, unbuffered)] == [2, 10]
    assert [axes.texts[blocking].get_text() for axes in (buffered, unbuffered)] == [
        "unsafe", "deadlock"]


@pytest.mark.parametrize("text, cause", [
    (None, "No such file"), ("a,b\n", "neither HDF5 nor JSON"), ("[1]", "not a report"),
    ('{"command": "run", "format_version": 2}', "newer format 2"),
    ('{"command": "compare", "format_version": 1}', "not as halolab wrote it")])
def test_a_wrong_file_gets_one_line_and_no_picture(tmp_path, monkeypatch, capsys, text, cause):
    path = tmp_path / "wrong.json"
    if text:
        path.write_text(text)
    monkeypatch.setattr(sys, "argv", ["halolab-plot", str(path)])
    assert cli.main() == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "wrong.json" in line and cause in line
    assert not list(tmp_path.glob("*.png"))
