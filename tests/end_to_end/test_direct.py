"""The direct solve in the program: when it runs, what it moves, and how it stops and goes on."""

import json
import os
import signal

import h5py
import numpy as np
import pytest
from faults import held_in_first_write, preloading
from test_hangs import await_lines, only_error, stalled

# Five blocks of rows, and four of columns.
CASE = """
grid.cells = [100, 150]
[equation]
source = "sin(7*x)*exp(y) + x*y"
coefficient = "y < 0.3 ? 50 : 1 + y"
[boundary]
left = { type = "neumann", value = "y" }
"""
ALONG_Y = {"grid.geometry": "axisymmetric", "boundary.left.value": 0,
           "equation.coefficient": "x < 0.3 ? 50 : 1"}
CHECKPOINT = "case.out.checkpoint.h5"


@pytest.fixture
def case(halolab):
    return halolab.write(CASE)


def transposes(report):
    return "transpose" in {row["operation"] for row in report["timings"]}


@pytest.mark.parametrize("problem, slabs", [({}, [1, 3]), (ALONG_Y, [3, 1])], ids="xy")
def test_any_tiles_give_one_checksum_and_the_automatic_ones_move_no_cell(
        halolab, case, problem, slabs):
    def solved(ranks, **layout):
        keys = {f"decomposition.{key}": value for key, value in layout.items()}
        return halolab.report("run", case, ranks=ranks, settings={**problem, **keys})

    alone, automatic = solved(1), solved(3)
    assert (alone["method"], alone["status"], alone["iterations"]) == ("direct", "converged", 1)
    assert (automatic["tiles"], automatic["halo"]) == (slabs, 1)
    assert not transposes(alone) and not transposes(automatic)
    others = [solved(3, tiles="rows"), solved(3, tiles="columns"), solved(4, tiles="2x2"),
              solved(4, x_cells=[97, 3], y_cells=[1, 149])]
    assert all(map(transposes, others))
    for report in automatic, *others:
        assert (report["checksum"], report["outflow"]) == (alone["checksum"], alone["outflow"])


def test_a_trace_has_the_two_waits_each_way_of_a_transpose(halolab, case):
    def waits(tiles):
        halolab("run", case, "--trace", "trace.json", ranks=2,
                settings={"decomposition.tiles": tiles})
        events = json.loads((halolab.folder / "trace.json").read_text())["traceEvents"]
        return sum((event["name"], event["tid"]) == ("wait", 0) for event in events)

    assert waits("columns") == waits("auto") + 4


@pytest.mark.parametrize("tiles", ["columns", "auto"], ids=["transpose", "tree"])
def test_a_stuck_rank_is_reported_and_sigterm_ends_the_job(halolab, case, tiles):
    # Neither this mode nor the reading calls MPI_Isend, so the first call is the method's own.
    job = halolab.start(
        "run", case, "--stall-warning", 0.5, "--grace-time", 0.3, ranks=2,
        settings={"decomposition.tiles": tiles, "decomposition.distribute": "local",
                  "exchange.mode": "persistent"},
        env=preloading(halolab, "faulty_rank", RANK_FAULT="1 hang MPI_Isend 1"))
    root, _ = await_lines(job, stalled(0, "MPI_Waitall"), stalled(1, "MPI_Isend with rank 0"))
    os.kill(int(root[1]), signal.SIGTERM)
    assert "ended by force" in only_error(halolab.finish(job, code=1, timeout=10))


@pytest.mark.parametrize("cells, value, method", [
    (np.s_[40], 7, "direct"), (np.s_[:, 99], 7, "direct"), (np.s_[149, 99], 7, "cg"),
    (np.s_[40], 0, "cg")], ids=["row", "column", "cell", "closed row"])
def test_auto_judges_a_dataset_by_its_values(halolab, case, cells, value, method):
    k = np.ones((150, 100))
    k[cells] = value
    with h5py.File(halolab.folder / "k.h5", "w") as file:
        file["k"] = k
    summary = halolab("run", case, "--json", "report.json", ranks=2,
                      settings={"equation.coefficient": '{ file = "k.h5", dataset = "k" }'}).out
    report = json.loads((halolab.folder / "report.json").read_text())
    assert (report["method"], report["status"]) == (method, "converged")
    assert f" of {method}" in summary
    assert ("direct" in summary) == (method == "direct")


@pytest.mark.parametrize("key, value, obstacle", [
    ("equation.reaction", "x > 0.99", "equation.reaction varies along x, and "
                                      "equation.coefficient varies along y"),
    ("boundary.right", '{ type = "robin", alpha = 1 }', "boundary.right is a Robin side"),
    ("regions.ore.where", "x > 0.9", "regions.ore is in the way"),
    ("boundary.top.parts.lid.where", "x < 0.5", "boundary.top.parts.lid is in the way"),
    ("equation.coefficient", "abs(y - 0.5) > 0.1", "a layer with k = 0 is in the way")])
def test_a_problem_that_is_not_separable_is_refused_and_no_file_changes(
        halolab, case, key, value, obstacle):
    # Were it accepted, the same command would supersede this checkpoint.
    halolab.write(CASE + "[solver]\nmax_iterations = 0")
    settings = {key: value}
    halolab("run", case, settings=settings, code=3)
    halolab.write(CASE + '[solver]\nmethod = "direct"')
    before = {path: path.read_bytes() for path in halolab.folder.iterdir()}
    assert halolab.folder / CHECKPOINT in before

    message = halolab.refused("run", case, ranks=2, settings=settings)
    assert "solver.method" in message and obstacle in message and 'use "auto"' in message
    assert {path: path.read_bytes() for path in halolab.folder.iterdir()} == before


@pytest.mark.parametrize("method, problem", [
    ("multigrid", {"equation.coefficient": 1, "grid.cells": [128, 96], "boundary": "{}"}),
    ("cg", {})])
def test_auto_goes_on_with_the_method_of_its_checkpoint(halolab, case, method, problem):
    named = {**problem, "solver.method": method}
    whole = halolab.report("run", case, settings=named)
    halolab("run", case, settings={**named, "solver.max_iterations": 2}, code=3)
    resumed = halolab.report("run", case, "--restart", ranks=2, settings=problem)
    assert resumed["restarted_at"] == 2
    for key in "method", "iterations", "checksum":
        assert resumed[key] == whole[key]
    afresh = halolab.report("run", case, "--restart", settings=problem)
    assert (afresh["method"], afresh["restarted_at"]) == ("direct", None)


def test_an_interrupted_solve_restarts_with_the_same_bits(halolab, case):
    settings = {"solver.method": "direct", "solver.tolerance": 0, "solver.max_iterations": 3}
    whole = halolab.report("run", case, settings=settings)
    with held_in_first_write(halolab, "run", case, "--json", "-",
                             settings={**settings, "checkpoint.every_seconds": 1e-6}) as job:
        job.send_signal(signal.SIGUSR1)
    stopped = halolab.finish(job, code=75).report
    resumed = halolab.report("run", case, "--restart", ranks=3, settings=settings)
    assert 0 < resumed["restarted_at"] == stopped["iterations"] < 3
    assert (resumed["method"], resumed["checksum"]) == ("direct", whole["checksum"])
    assert not (halolab.folder / CHECKPOINT).exists()
