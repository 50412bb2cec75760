"""Jobs across two hosts with TCP between them, which scripts/two-hosts makes."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest
from test_deadlock import LARGE
from test_restart import CASE, CHECKPOINT, answer, ranks_of, wait_for

# Beyond the eager limit of TCP in any MPI.
HUGE = {**LARGE, "grid.cells": "[131072,8]"}


def hosts(report):
    return [rank["host"] for rank in report["placement"]]


@pytest.mark.parametrize("ranks, settings", [
    (2, {"solver.method": "multigrid"}),
    (4, {"solver.method": "direct", "grid.cells": "[33,70]"}),  # too few blocks for slabs
    (4, {"solver.method": "cg", "equation.coefficient": "1 + 9*x", "output.write": "gather"})])
def test_a_run_has_the_bits_of_one_host(halolab, two_hosts, ranks, settings):
    case = halolab.write(CASE)
    alone = halolab.report("run", case, settings={**settings, "output.file": "alone.h5"})
    across = two_hosts.report("run", case, ranks=ranks, settings=settings)
    assert hosts(across) == sorted(["host1", "host2"] * (ranks // 2))
    assert answer(halolab, across) == answer(halolab, alone)


def test_every_mode_has_the_bits_of_one_host_with_ranks_dealt_in_turn(halolab, two_hosts):
    compare = ["compare", halolab.write(CASE), "--iterations", 3, "--repeats", 1,
               "--set", "solver.method=jacobi"]
    alone = halolab.report(*compare, "--modes", "nonblocking")["results"][0]["checksum"]
    two_hosts.launcher.append("--cyclic")
    report = two_hosts.report(*compare, ranks=3, settings={"exchange.deadlock_after": 0.5})
    assert hosts(report) == ["host1", "host2", "host1"]
    finished = {row["mode"]: row["checksum"] for row in report["results"] if row["status"] == "ok"}
    assert {"nonblocking", "overlap", "persistent", "neighbor", "rma", "shared"} <= set(finished)
    assert set(finished.values()) == {alone}


@pytest.mark.parametrize("mode", ["shared", "neighbor", "rma"])
def test_placement_by_nodes_keeps_the_bits_and_sends_less_between_hosts(halolab, two_hosts, mode):
    case = halolab.write(CASE)
    settings = {"grid.cells": "[96,384]", "output.fields": '["u","flux"]', "exchange.mode": mode,
                "solver.method": "multigrid", "decomposition.halo": 1}
    alone = halolab.report("run", case, settings={**settings, "output.file": "alone.h5"})
    two_hosts.launcher.append("--cyclic")
    across = two_hosts.report("run", case, ranks=4, settings={
        **settings, "decomposition.tiles": "1x4", "decomposition.placement": "nodes"})
    assert answer(halolab, across) == answer(halolab, alone)
    assert across["hosts"] == ["host1", "host2"]
    assert 3 * across["off_node_bytes"] == across["exchange_bytes"] > 0  # one cut of the three


@pytest.mark.parametrize("ranks", [2, 4])
def test_every_ghost_of_any_arrays_is_filled(two_hosts, ranks):
    """On 4 ranks, `shared` has neighbours of both kinds."""
    two_hosts.launcher = ["timeout", "150", *two_hosts.launcher]
    two_hosts.program = str(two_hosts.libraries / "test_exchange")
    job = two_hosts.start("--gtest_filter=EveryGhost.*", ranks=ranks)
    printed = ""
    # The job need not end, since MPI_Finalize can hang.
    while "Verdict" not in printed and (line := job.stdout.readline()):
        printed += line
    assert "Verdict: passed" in printed and "EveryGhost.OfAnyArrays" in printed, printed


def test_a_deadlock_between_the_hosts_is_proved(two_hosts):
    report = two_hosts.report("run", two_hosts.inputs / "deadlock.toml", ranks=2, settings=HUGE,
                              code=4)
    assert [(wait["rank"], wait["call"], wait["peer"]) for wait in report["deadlock"]["cycle"]] == [
        (0, "MPI_Send", 1), (1, "MPI_Send", 0)]
    assert [(wait["host"], wait["off_node"]) for wait in report["deadlock"]["cycle"]] == [
        ("host1", True), ("host2", True)]


def test_the_watchdog_ends_a_blocking_send_between_the_hosts(two_hosts):
    result = two_hosts("run", two_hosts.inputs / "deadlock.toml", ranks=2, code=4,
                       settings={**HUGE, "exchange.wait": "block"})
    assert result.err.count("suspected deadlock") == 1
    assert "rank 0, tile (0,0), is stuck in MPI_Send" in result.err


def test_bench_tells_the_links_between_hosts_from_those_within(two_hosts):
    report = two_hosts.report("bench", "exchange", "--quick", "--repeats", 1, ranks=3)
    assert {link["where"]: link["count"] for link in report["links"]} == {
        "on-node": 1, "off-node": 2}


def test_check_mpi_passes(two_hosts):
    checks = two_hosts.report("check-mpi", ranks=2)["checks"]
    assert checks and all(check["passed"] for check in checks)


def test_a_signal_on_the_second_host_and_a_restart_on_other_ranks(halolab, two_hosts):
    case, sor = halolab.write(CASE), {"solver.method": "sor", "solver.check_every": 3}
    whole = halolab.report("run", case, settings={**sor, "output.file": "whole.h5"})
    slow = {**sor, "checkpoint.every_seconds": 1e-6, "decomposition.halo": 1}
    job = two_hosts.start("run", case, "--delay", "0:0.02", "--json", "-", ranks=2, settings=slow)
    wait_for(halolab.folder / CHECKPOINT, job)
    [remote] = [rank for rank in ranks_of(job.pid, halolab.program)
                if network_of(rank) != network_of(job.pid)]
    os.kill(remote, signal.SIGUSR1)
    stopped = two_hosts.finish(job, code=75).report
    resumed = two_hosts.report("run", case, "--restart", ranks=3, settings=sor)
    assert 0 < resumed["restarted_at"] == stopped["iterations"] < whole["iterations"]
    assert answer(halolab, resumed) == answer(halolab, whole)


def network_of(pid):
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/ns/net")


@pytest.mark.parametrize("victim, blow", [
    ("rank", signal.SIGKILL), ("launcher", signal.SIGTERM), ("launcher", signal.SIGKILL)])
def test_the_hosts_end_with_their_job(two_hosts, victim, blow):
    """A namespace lasts as long as a process is in it, or it is mounted somewhere."""
    endless = {"solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 1e12,
               "checkpoint.every_seconds": 0.01}
    job = two_hosts.start("run", two_hosts.write(CASE), ranks=2, settings=endless)
    wait_for(two_hosts.folder / CHECKPOINT, job)
    ranks = ranks_of(job.pid, two_hosts.program)
    networks = {network_of(rank) for rank in ranks}
    os.kill(ranks[-1] if victim == "rank" else job.pid, blow)
    two_hosts.finish(job, code=None)
    assert len(networks - {network_of("self")}) == 2
    deadline = time.monotonic() + 30
    while networks & {network_of(process.name) for process in Path("/proc").glob("[0-9]*")}:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not any(network in Path("/proc/self/mountinfo").read_text() for network in networks)
