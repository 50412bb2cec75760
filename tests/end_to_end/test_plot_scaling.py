"""Pictures of sweeps, predicted curves and tiles, from files with chosen figures."""

import json
import math
from argparse import Namespace

import pytest
from test_plot_measurements import cli, compose, draw, stored, texts  # noqa: F401

pytestmark = pytest.mark.side_by_side


def points(series, seconds_by_ranks, **varied):
    return [{"series": series, "ranks": ranks, "threads": 1, "seconds": seconds, **varied}
            for ranks, seconds in seconds_by_ranks.items()]


def lines(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines}


def test_a_series_that_starts_slowly_does_not_scale_best(draw):  # noqa: F811
    seconds, speedup, efficiency = draw("sweep", scaling="strong", results=[
        *points("slow", {2: 24, 8: 4}), *points("fast", {8: 2, 2: 6, 16: None})])
    assert [curve.lines[0].get_xydata().tolist() for curve in seconds.containers] == [
        [[2, 24], [8, 4]], [[2, 6], [8, 2]]]
    assert "one sample each; ~ noisy" in seconds.get_xlabel()
    assert lines(speedup) == {
        "ideal": [[2, 1], [8, 4]], "slow": [[2, 0.25], [8, 1.5]], "fast": [[2, 1], [8, 3]]}
    assert [lines(efficiency)[name][-1] for name in ("slow", "fast")] == [[8, 0.375], [8, 0.75]]
    assert "against 2 ranks, fast" in speedup.get_xlabel()


def test_each_grid_of_a_weak_sweep_has_its_baseline(draw):  # noqa: F811
    _, speedup, _ = draw("sweep", scaling="weak", results=[
        *points("small", {1: 1, 4: 2}, **{"grid.cells": "[8, 8]"}),
        *points("large", {1: 60, 4: 80}, **{"grid.cells": "[64, 64]"})])
    assert [lines(speedup)[name] for name in ("small", "large")] == [
        [[1, 1], [4, 2]], [[1, 1], [4, 3]]]


@pytest.mark.parametrize("name", ["0.1.0/plate", "0.1.0-d05fd69/uniform"])
def test_a_released_sweep_is_drawn_with_its_own_figures(draw, name):  # noqa: F811
    report = stored(f"{name}.sweep/sweep.json")
    seconds, speedup, _ = draw("sweep", scaling=report["scaling"], results=report["results"])
    rows = report["results"]
    assert seconds.containers[0].lines[0].get_xydata().tolist() == [
        [row["ranks"], row["seconds"]] for row in rows]
    assert list(speedup.lines[-1].get_ydata()) == [row["speedup"] for row in rows]
    assert ("one sample each; ~ noisy" in seconds.get_xlabel()) == ("plate" in name)


MEASURED = [{"series": "", "ranks": ranks, "threads": 1, "nodes": 1, "cells": "64x32",
             "tiles": f"{ranks}x1", "method": "workload", "seconds": 9 / ranks,
             "seconds_per_iteration": 0.5 / ranks, "compute": 1 / ranks,
             "exchange": 0.75 - 0.75 / ranks, "reduce": 0.25 - 0.25 / ranks} for ranks in (1, 2)]
CURVE = {"cells": [64, 32], "method": "workload", "mode": "blocking",
         "premises": {"on_node": {"origin": "bench.json"}, "off_node": {"origin": "assumed"},
                      "cell": {"origin": "bench.json"}},
         "curve": [*({"ranks": ranks, "verdict": "unsafe", "iteration_seconds": {
                      "total": 4 / ranks, "compute": 2 / ranks, "exchange": 2 / ranks, "reduce": 0}}
                     for ranks in (1, 4)),
                   {"ranks": 16, "verdict": "deadlock", "iteration_seconds": None},
                   {"ranks": 2**20, "verdict": "no-fit", "iteration_seconds": None}]}


def test_the_shares_of_each_point_stand_beside_its_grid_and_nodes(draw):  # noqa: F811
    seconds, *_, shares = draw("sweep", scaling="strong", results=MEASURED)
    assert seconds.get_ylabel() == "all steps (s)"
    assert texts(shares.texts)[1] == "2 ranks on 1 node, 64×32 cells in 2×1 tiles"
    assert {bars.get_label(): bars[1].get_width() for bars in shares.containers} == {
        "compute": 0.5, "exchange": 0.375, "reduce": 0.125}


def test_a_curve_alone_is_called_a_prediction_and_has_no_markers(draw):  # noqa: F811
    times, shares = draw("plan", **CURVE)
    assert all(axes.get_title().startswith("Predicted, not measured") for axes in (times, shares))
    (line,) = times.lines
    assert (line.get_marker(), line.get_linestyle()) == ("None", "--")
    assert list(line.get_ydata()) == pytest.approx([4, 1, math.nan, math.nan], nan_ok=True)
    assert texts(times.get_legend().texts) == ["predicted: workload, blocking"]
    assert [(text.get_position()[0], text.get_text()) for text in times.texts] == [
        (16, "would hang"), (2**20, "no fit")]
    assert times.get_xlabel().endswith("assumed: network")
    assert (times.get_ylabel(), shares.get_ylabel()) == ("time of a step", "share of a step")


@pytest.mark.parametrize("differences, scaling, overlaid", [
    ({}, "strong", True), ({}, "weak", False), ({"cells": [64, 64]}, "strong", False),
    ({"method": "jacobi"}, "strong", False)])
def test_a_curve_lies_only_over_a_sweep_of_its_problem(tmp_path, differences, scaling, overlaid):
    reports = {"plan": CURVE | differences, "sweep": {"scaling": scaling, "results": MEASURED}}
    for command, keys in reports.items():
        (tmp_path / command).write_text(
            json.dumps({"format_version": 1, "command": command, **keys}))
    panels = cli.all_panels(Namespace(
        files=[tmp_path / command for command in reports], window=None, only=[], no_tiles=False,
        no_mark=False, plain=False, lines=False, log=False))
    (times,) = (axes for axes in compose(panels).axes if "dashed" in axes.get_xlabel())
    with_markers = {line.get_label(): line.get_xydata().tolist() for line in times.lines
                    if line.get_marker() != "None"}
    assert with_markers == ({"measured": [[1, 0.5], [2, 0.25]]} if overlaid else {})


def test_dropped_tiles_are_drawn_where_they_lie(draw):  # noqa: F811
    (tiles,) = draw("run", method="workload", status="completed", ranks=4, tiles=[3, 2],
                    x_cells=[5, 4, 4], y_cells=[3, 2], dropped_tiles=[[2, 0], [0, 1]])
    mesh = tiles.collections[0]
    assert mesh.get_array().reshape(2, 3).tolist() == [[0, 0, 1], [1, 0, 0]]
    assert mesh.get_coordinates()[1].tolist() == [[0, 3], [5, 3], [9, 3], [13, 3]]
    assert tiles.get_title() == "3×2 tiles: 4 with a rank, 2 dropped"
