"""What a sweep says of why scaling stops: shares, threads, workloads and predictions."""

import json

import pytest
from test_sweep import rows_in, sweep  # noqa: F401

pytestmark = pytest.mark.side_by_side

# The upper right quarter is land.
LAND = """
grid.cells = [24, 24]
workload = { steps = 6, reduce_every = 2, active = "x < 0.5 || y < 0.5" }
exchange.wait = "poll"
"""


@pytest.fixture
def run(sweep, tmp_path):  # noqa: F811
    """Gives sweep.json, with what the sweep printed."""
    def swept(*arguments, **options):
        result = sweep("case.toml", *arguments, **options)
        return {**json.loads((tmp_path / "case.sweep/sweep.json").read_text()),
                "table": result.stdout, "notes": result.stderr}
    return swept


@pytest.fixture
def rewrite(tmp_path):
    def rewritten(row, **keys):
        path = tmp_path / "case.sweep" / row["folder"] / "report.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **keys}))
    return rewritten


def column(swept, *keys):
    return [tuple(row[key] for key in keys) for row in swept["results"]]


def test_the_table_and_the_csv_have_each_point_s_grid_nodes_and_shares(run, rewrite, tmp_path):
    (row,) = run("--ranks", "2")["results"]
    rewrite(row, shares={"compute": 0.5, "exchange": 0.375, "reduce": 0.125},
            placement=[{"host": host, "thread_cpus": ["0"]} for host in "ab"])
    heading, line, *_ = run("--ranks", "2")["table"].splitlines()
    wanted = ("nodes", "cells", "compute", "exchange", "reduce")
    assert [dict(zip(heading.split(), line.split()))[key] for key in wanted] == [
        "2", "24x16", "50%", "38%", "12%"]
    assert [rows_in(tmp_path / "case.sweep")[0][key] for key in wanted] == [
        "2", "24x16", "0.5", "0.375", "0.125"]


def test_ways_to_one_answer_share_a_baseline_and_other_problems_do_not(run, rewrite):
    arguments = ["--ranks", "1", "--vary", 'exchange={mode="shared"},{mode="chain"}',
                 "--vary", "equation.source=1,2"]
    for row, seconds in zip(run(*arguments)["results"], [8, 30, 2, 60]):
        rewrite(row, seconds={"setup": 0, "solve": seconds})
    swept = run(*arguments)
    assert column(swept, "speedup") == [(0.25,), (1,), (1,), (0.5,)]
    assert column(swept, "exchange.*", "exchange")[0][0] == '{mode="shared"}'


def test_threads_are_an_axis_and_count_in_the_efficiency(run, rewrite, tmp_path):
    arguments = ["--ranks", "1,2", "--threads", "1,2"]
    for row, seconds in zip(run(*arguments)["results"], [12, 6, 8, 4]):
        script = (tmp_path / "case.sweep" / row["folder"] / "job.sh").read_text()
        assert f"OMP_NUM_THREADS={row['threads']}" in script
        rewrite(row, seconds={"setup": 0, "solve": seconds},
                placement=[{"host": "a", "thread_cpus": ["0"]}])
    swept = run(*arguments)
    assert column(swept, "series", "ranks", "speedup", "efficiency") == [
        ("threads=1", 1, 1, 1), ("threads=1", 2, 2, 1),
        ("threads=2", 1, 1.5, 0.75), ("threads=2", 2, 3, 0.75)]
    assert "fewer threads than --threads" in swept["notes"]
    assert column(run("--ranks", "1", "--threads", "1,2"), "series", "speedup") == [
        ("", 1), ("", 1.5)]


def test_a_workload_drops_its_land_and_keeps_its_checksum(halolab, run, rewrite):
    checksum = halolab.report("run", halolab.write(LAND))["checksum"]
    arguments = ["--ranks", "2,3", "--tiles", "auto,2x2"]
    swept = run(*arguments)
    assert column(swept, "ranks", "checksum") == [(2, checksum), (3, checksum), (3, checksum)]
    assert column(swept, "status", "tiles")[1:] == [("completed", "2x2")] * 2

    rewrite(swept["results"][1], checksum="0" * 16)
    assert "checksums differ" in run(*arguments, code=1)["notes"]


def test_weak_scaling_with_land_has_more_tiles_than_ranks(halolab, run):
    halolab.write(LAND.replace("x < 0.5 || y < 0.5", "y < 0.5"))
    one, two = run("--ranks", "1,2", "--scaling", "weak")["results"]
    assert (one["cells"], two["cells"]) == ("24x24", "24x48")
    px, py = map(int, two["tiles"].split("x"))
    assert px * py > 2


@pytest.mark.parametrize("scaling", ["strong", "weak"])
def test_a_prediction_is_plan_s_and_stays_out_of_the_results(halolab, run, scaling):
    network = ["--latency=1e-5", "--bandwidth=1e9", "--ranks-per-node=4"]
    swept = run("--tiles", "1x1,3x1", "--modes", "sendrecv", "--scaling", scaling,
                "--predict", "16", *(f"--plan={option}" for option in network))
    (prediction,) = swept["predictions"]
    assert column(swept, "series", "ranks") == [(prediction["series"], n) for n in (1, 3)]
    assert [point["ranks"] for point in prediction["curve"]] == [1, 2, 3, 4, 8, 16]
    planned = halolab.report("plan", "case.toml", "--ranks", "1,16", *network, settings={
        "exchange.mode": "sendrecv", "grid.cells": "[96, 64]" if scaling == "weak" else "[24, 16]"})
    assert prediction["curve"][-1] == planned["curve"][-1]


def test_a_prediction_that_fails_loses_no_measurement(run):
    swept = run("--ranks", "1", "--predict", "--plan=--bench=absent.json", code=2)
    assert "absent.json" in swept["notes"] and column(swept, "status") == [("converged",)]
