"""Deadlocks in `halolab run`: found, explained, and never imagined."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest

LARGE = {"grid.cells": "[32768,12]", "exchange.deadlock_after": 0.2}
RING = {"boundary.bottom.type": "periodic", "boundary.top.type": "periodic"}


@pytest.fixture
def case(halolab):
    return halolab.inputs / "deadlock.toml"


def ranks_in(halolab):
    """The processes of the program that run in the test's folder."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            in_folder = (entry / "cwd").samefile(halolab.folder)
            if in_folder and (entry / "exe").samefile(halolab.program):
                found.append(int(entry.name))
        except OSError:
            pass
    return found


def test_the_example_passes_small_and_hangs_large(halolab, case):
    assert halolab.report("run", case, ranks=2)["status"] == "completed"
    result = halolab("run", case, "--json", "report.json", ranks=2, code=4,
                     settings={**LARGE, "output.file": "u.h5"})
    for words in ["MPI_Send", "262144", "(0,1)", "eager limit", "exchange.mode=nonblocking"]:
        assert words in result.out
    assert result.err.count("halolab: error: deadlock") == 1
    assert [file.name for file in halolab.folder.iterdir()] == ["report.json"]


def test_the_report_has_the_cycle_that_plan_predicts(halolab, case):
    settings = {**LARGE, **RING, "exchange.mode": "chain"}
    report = halolab.report("run", case, ranks=3, settings=settings, code=4)
    assert report["status"] == "deadlock"
    cycle = [{"rank": rank, "tile": [0, rank], "call": "MPI_Send", "peer": (rank - 1) % 3,
              "side": "bottom", "tag": 2, "bytes": 262144, "off_node": False} for rank in (0, 2, 1)]
    assert report["deadlock"]["cycle"] == [{**wait, "host": socket.gethostname()} for wait in cycle]
    plan = halolab.report("plan", case, "--ranks", 3, settings=settings)
    assert [row["deadlock"]["cycle"] for row in plan["modes"] if row["mode"] == "chain"] == [
        [{**wait, "host": None} for wait in cycle]]


@pytest.mark.parametrize("method", ["jacobi", "sor", "multigrid", "cg", "direct"])
def test_every_solver_stops_at_its_first_chance_and_leaves_no_process(halolab, case, method):
    settings = {"exchange.mode": "ssend", "exchange.deadlock_after": 0.2, "solver.method": method,
                "equation.coefficient": "1+x", "solver.max_iterations": 10**9,
                "solver.check_every": 1, "grid.cells": "[32,32]"}
    report = halolab.report("run", case, ranks=4, settings=settings, code=4)
    assert report["iterations"] <= 1
    assert ranks_in(halolab) == []


def test_ranks_wait_as_long_as_they_are_told_before_they_look(halolab, case):
    settings = {"exchange.mode": "ssend", "exchange.deadlock_after": 2.5}  # above the default
    assert halolab.report("run", case, ranks=2, settings=settings, code=4)["seconds"]["total"] > 2.5


def test_the_watchdog_ends_a_real_blocking_send(halolab, case):
    result = halolab("run", case, ranks=4, settings={**LARGE, "exchange.wait": "block"}, code=4)
    assert result.err.count("suspected deadlock") == 1
    assert "rank 0, tile (0,0), is stuck in MPI_Send" in result.err
    deadline = time.monotonic() + 2  # the launcher does not wait for the ranks that it kills
    while ranks_in(halolab) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert ranks_in(halolab) == []


def test_a_rank_that_is_stopped_and_continued_is_no_deadlock(halolab, case):
    settings = {**LARGE, "exchange.mode": "chain", "solver.max_iterations": 40}
    job = halolab.start("run", case, "--delay", "1:0.02", "--json", "-", ranks=3, settings=settings)
    pause = 3 * settings["exchange.deadlock_after"]
    while job.poll() is None and len(ranks := ranks_in(halolab)) < 3:
        time.sleep(0.01)
    # The job runs for less in between than its delays add up to, so it cannot end meanwhile.
    for rank in ranks:
        time.sleep(0.25)
        os.kill(rank, signal.SIGSTOP)
        time.sleep(pause)
        os.kill(rank, signal.SIGCONT)
    assert halolab.finish(job).report["status"] == "completed"


def test_never_leaves_the_deadlock_alone(halolab, case):
    settings = {**LARGE, "exchange.deadlock_after": "never"}
    job = halolab.start("run", case, ranks=2, settings=settings)
    time.sleep(3)
    assert job.poll() is None
    job.terminate()
    assert "deadlock in" not in halolab.finish(job, code=None).err
