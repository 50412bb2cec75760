"""halolab-plot draws what each command really writes, and puts things in their places."""

import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
sys.path.insert(0, str(SCRIPTS / "python"))

from halolab_tools.plot import cli, scaling, solution  # noqa: E402
from halolab_tools.plot.canvas import compose  # noqa: E402

CASE = """
grid = { cells = [24, 10], x = [-1, 2], y = [10, 12] }
equation.source = "x + y"
"""


def plot(halolab, *arguments):
    return subprocess.run([SCRIPTS / "halolab-plot", *arguments], cwd=halolab.folder, text=True,
                          capture_output=True, timeout=60, check=False)


def drawn(path):
    """The axes of a report's picture, all of which must be labelled."""
    figure = compose(cli.report_panels(path, None))
    assert all(axes.get_title() and axes.get_xlabel() for axes in figure.axes)
    return figure.axes


def test_a_picture_is_written_beside_the_file_whatever_its_name(halolab):
    halolab("run", halolab.write(CASE, r"cost $\x{$.toml"))
    result = plot(halolab, r"cost $\x{$.out.h5")
    assert (result.returncode, result.stdout) == (0, "cost $\\x{$.out.png\n"), result.stderr
    assert (halolab.folder / result.stdout.strip()).read_bytes().startswith(b"\x89PNG")


def test_the_field_its_tiles_and_its_largest_residual_are_in_place(halolab):
    report = halolab.report("run", halolab.write(CASE), ranks=2,
                            settings={"decomposition.x_cells": "[8, 16]"})
    path = halolab.folder / report["output"]
    field, convergence = compose(solution.panels([solution.read(path, None)])).axes
    border, mark = field.lines
    assert list(field.images[0].get_extent()) == [-1, 2, 10, 12]
    assert_allclose(border.get_xdata(), 0, atol=1e-12)
    assert_allclose(mark.get_xydata(), [[report["residual"]["x"], report["residual"]["y"]]])
    with h5py.File(path) as file:
        assert_array_equal(field.images[0].get_array(), file["u"])
        assert_array_equal(convergence.lines[0].get_ydata(), file["history/residual"])


def test_a_large_field_is_read_strided(tmp_path):
    with h5py.File(tmp_path / "large.h5", "w") as file:
        never_written = file.create_dataset("u", (20_480, 10_240), dtype="f8", fillvalue=3)
        tracemalloc.start()
        samples = solution.read_samples(never_written)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert_array_equal(samples, np.full((1024, 1024), 3))
    assert peak < 30e6


@pytest.mark.parametrize("command, panels", [
    (["run", "case.toml"], 2), (["plan", "case.toml", "--ranks", "4"], 2), (["check-mpi"], 1),
    (["bench", "datatypes", "--quick"], 3), (["bench", "reduce", "--quick"], 1),
    (["bench", "scatter", "--quick"], 1), (["bench", "memory", "--quick"], 2),
    (["bench", "exchange", "--quick"], 12)])
def test_every_report_is_drawn(halolab, command, panels):
    halolab.write(CASE)
    halolab(*command, "--json", "report.json", ranks=2 if "exchange" in command else 1)
    assert len(drawn(halolab.folder / "report.json")) == panels


def test_a_comparison_shows_its_deadlock_and_a_timeline_for_each_mode(halolab):
    halolab("compare", halolab.write(CASE), "--modes", "ssend,sendrecv,nonblocking", "--repeats", 2,
            "--iterations", 5, "--json", "report.json", "--trace", "trace.json", ranks=2,
            settings={"exchange.deadlock_after": 0.1})
    times, _ = drawn(halolab.folder / "report.json")
    rows = json.loads((halolab.folder / "report.json").read_text())["results"]
    assert [bar.get_width() for bar in times.patches] == [
        0, *(row["seconds_per_iteration"]["median"] for row in rows[1:])]
    assert times.texts[0].get_text() == "deadlock"
    titles = [axes.get_title().split()[0] for axes in drawn(halolab.folder / "trace.json")]
    assert titles[-2:] == ["sendrecv", "nonblocking"]


def test_a_plan_shows_the_chain_that_buffering_hides(halolab):
    halolab("plan", halolab.inputs / "deadlock.toml", "--ranks", 6, "--json", "plan.json")
    buffered, unbuffered = drawn(halolab.folder / "plan.json")
    blocking, chain = 0, 2
    assert [axes.patches[chain].get_width() for axes in (buffered, unbuffered)] == [2, 10]
    assert [axes.texts[blocking].get_text() for axes in (buffered, unbuffered)] == [
        "unsafe", "deadlock"]


def test_scaling_is_drawn_against_the_ideal_from_the_fewest_ranks():
    points = [(8, 3.0, 0.75), (2, 1.0, 1.0), (16, None, None)]
    speedup, efficiency = compose(scaling.panels({"scaling": "strong", "results": [
        {"series": "", "ranks": ranks, "speedup": gain, "efficiency": share}
        for ranks, gain, share in points]})).axes
    assert [line.get_xydata().tolist() for line in speedup.lines] == [
        [[2, 1], [8, 4]], [[2, 1], [8, 3]]]
    assert efficiency.lines[-1].get_xydata().tolist() == [[2, 1], [8, 0.75]]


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
