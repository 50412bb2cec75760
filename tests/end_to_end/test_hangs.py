"""No hang is silent, and neither a signal nor one rank's error leaves a job hanging."""

import os
import re
import signal
import socket
import subprocess

import pytest
from faults import preloading
from processes import ranks_of

CASE = """
[grid]
cells = [256, 256]
[equation]
source = 1
[decomposition]
tiles = "rows"
halo = 1
[exchange]
wait = "poll"
[solver]
method = "multigrid"
"""
STRUCK = "the fault strikes"
# The call with which each mode sends when it polls.
SENDS = {
    **dict.fromkeys(["blocking", "chain", "even-odd", "sendrecv", "irecv-send", "nonblocking",
                     "overlap"], "MPI_Isend"),
    "ssend": "MPI_Issend", "persistent": "MPI_Startall", "neighbor": "MPI_Ineighbor_alltoallw",
    "rma": "MPI_Win_complete", "shared": "MPI_Win_sync"}
BLOCK = {"exchange.wait": "block"}


@pytest.fixture
def start(halolab):
    """Starts CASE, with a fault as tests/faulty_mpi/faulty_rank.cpp reads it."""
    def started(fault, *flags, ranks=2, settings=None):
        return halolab.start("run", halolab.write(CASE), *flags, ranks=ranks, settings=settings,
                             env=preloading(halolab, "faulty_rank", RANK_FAULT=fault))
    return started


def await_lines(job, *patterns):
    """Reads standard error until each pattern has had its line, and returns the matches."""
    found = {}
    with subprocess.Popen(["timeout", "30", "cat"], stdin=job.stderr, stdout=subprocess.PIPE,
                          text=True) as relay:
        for line in relay.stdout:
            found.update({p: match for p in patterns if (match := re.search(p, line))})
            if len(found) == len(patterns):
                relay.terminate()
                return [found[pattern] for pattern in patterns]
    pytest.fail(f"of {patterns}, only {list(found)} came")


def stalled(rank, call):
    host = re.escape(socket.gethostname())
    return rf"warning: rank {rank} on {host} \(process (\d+)\) has been in {call} for [\d.]+ s"


def only_error(result):
    assert result.err.count("halolab: error:") == 1, result.err
    return result.err


@pytest.mark.parametrize("mode, phase", [
    (mode, phase) for mode in SENDS for phase in ["set-up", "solve", "write"]
    if (mode, phase) != ("ssend", "write")])  # which deadlocks before it has anything to write
def test_a_failure_on_one_rank_ends_the_job(halolab, start, mode, phase):
    fault = {"set-up": "1 fail malloc 3 MPI_Comm_idup",  # after u and f, once the exchange exists
             "solve": f"1 fail {SENDS[mode]} {1 if mode == 'ssend' else 5}",
             "write": "0 lack pwrite 1"}[phase]
    job = start(fault, settings={"exchange.mode": mode, "output.write": "gather"})
    assert STRUCK in only_error(halolab.finish(job, code=1, timeout=15))
    assert [file.name for file in halolab.folder.iterdir()] == ["case.toml"]


@pytest.mark.parametrize("fault", ["MPI_Comm_dup 1", "MPI_Allreduce 2 MPI_File_open",
                                   "MPI_File_write_at_all 1"])
def test_a_failure_beside_a_collective_ends_the_job(halolab, start, fault):
    job = start(f"1 fail {fault}", "--grace-time", 1, settings=BLOCK)
    assert "error: rank 1: " in only_error(halolab.finish(job, code=1, timeout=15))
    assert not (halolab.folder / "case.out.h5").exists()


@pytest.mark.parametrize("fault, settings, waiting, stuck", [
    ("MPI_Send 5", {**BLOCK, "exchange.mode": "even-odd"}, "MPI_Recv with rank 1",
     "MPI_Send with rank 0"),
    ("MPI_Startall 5", {"exchange.mode": "persistent"}, "MPI_Waitall with rank 1", "MPI_Startall"),
    ("MPI_Win_complete 5", {"exchange.mode": "rma"}, r"MPI_Win_\w+", "MPI_Win_complete"),
    ("MPI_Win_sync 5", {"exchange.mode": "shared", "solver.method": "jacobi"},
     "an exchange through shared memory with rank 1", "MPI_Win_sync"),
    ("MPI_Win_free 1", {"exchange.mode": "rma"}, "MPI_Win_free", "MPI_Win_free"),
    ("MPI_Iallreduce 3 MPI_Isend", {}, "MPI_Allreduce", "MPI_Allreduce"),
    ("MPI_File_write_at_all 1", BLOCK, "H5Dwrite", "H5Dwrite")])
def test_stuck_ranks_say_where_and_sigterm_ends_them(halolab, start, fault, settings, waiting,
                                                     stuck):
    job = start(f"1 hang {fault}", "--stall-warning", 1, "--grace-time", 0.3, settings=settings)
    root, _ = await_lines(job, stalled(0, waiting), stalled(1, stuck))
    os.kill(int(root[1]), signal.SIGTERM)
    assert re.search(f"ended by force; rank 0 .* was in {waiting}",
                     only_error(halolab.finish(job, code=1, timeout=10)))


@pytest.mark.parametrize("command, fault, warning", [
    (["compare", "case.toml"], "MPI_Isend 1", stalled(0, r"MPI_\w+ with rank 1")),
    (["bench", "reduce", "--quick"], "MPI_Comm_dup 1", stalled(0, "MPI_Comm_dup")),
    (["check-mpi"], "MPI_File_open 1", stalled(0, "HDF5's collective calls")),
    (["check-mpi"], "MPI_Init_thread 1", "a rank on .* has been in MPI_Init_thread")])
def test_the_other_commands_warn_too(halolab, command, fault, warning):
    halolab.write(CASE)
    job = halolab.start(*command, ranks=2, env=preloading(
        halolab, "faulty_rank", RANK_FAULT=f"1 hang {fault}", HALOLAB_STALL_WARNING="1"))
    await_lines(job, warning)
    job.terminate()
    halolab.finish(job, code=None, timeout=10)


def test_a_slow_job_warns_once_and_goes_on(halolab):
    settings = {"solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 2}
    result = halolab("run", halolab.write(CASE), "--delay", "1:0.7", "--stall-warning", 0.4,
                     "--grace-time", 0.1, ranks=2, settings=settings)
    assert len(re.findall(stalled(0, "MPI_Waitall with rank 1"), result.err)) == 1


# Its six pieces take 3 s, which rank 1 spends waiting.
def test_sigterm_never_cuts_a_checkpoint_that_is_getting_on(halolab, start):
    settings = {"grid.cells": "[2048,3072]", "solver.method": "jacobi", "solver.max_iterations": 0,
                "output.file": "", "checkpoint.file": "saved.h5", "output.write": "gather"}
    job = start("0 slow pwrite 1", "--grace-time", 1.5, settings=settings)
    await_lines(job, STRUCK)
    for rank in ranks_of(job.pid, halolab.program):  # Open MPI's launcher would kill them
        os.kill(rank, signal.SIGTERM)
    assert "error" not in halolab.finish(job, code=None).err
    assert halolab.dataset("saved.h5", "u").shape == (3072, 2048)


def test_sigusr1_while_mpi_starts_gives_a_checkpoint(halolab):
    job = halolab.start("run", halolab.write(CASE), env=preloading(
        halolab, "faulty_rank", RANK_FAULT="0 slow MPI_Init_thread 1"))
    await_lines(job, STRUCK)
    job.send_signal(signal.SIGUSR1)
    halolab.finish(job, code=75)
    assert (halolab.folder / "case.out.checkpoint.h5").exists()


@pytest.mark.parametrize("code, settings", [(0, {}), (3, {"solver.max_iterations": 0})])
def test_a_hang_in_finalize_ends_with_the_code_of_the_work(halolab, start, code, settings):
    if code == 0 and "Open MPI" in halolab("--version").out:
        code = 1  # its launcher's verdict on a rank that left without finalizing
    # Of so many ranks, some are slower to leave than others.
    job = start("1 hang MPI_Finalize 1", "--grace-time", 0.5, ranks=8, settings=settings)
    result = halolab.finish(job, code=code, timeout=15)
    assert "BAD TERMINATION" not in result.out
    assert len(re.findall("rank 1 .* in MPI_Finalize for 0.5 s. The work is done", result.err)) == 1
    assert halolab.dataset("case.out.h5", "u").shape == (256, 256)


@pytest.mark.parametrize("flags, env", [(["--grace-time", "nan"], {}),
                                        ([], {"HALOLAB_GRACE_TIME": "0"})])
def test_a_time_that_is_none_is_refused(halolab, flags, env):
    assert "HALOLAB_GRACE_TIME must be seconds" in halolab.refused("check-mpi", *flags, env=env)


def test_a_solve_outlives_a_closed_pipe(halolab):
    job = halolab.start("run", halolab.write(CASE), "--json", "report.json")
    job.stdout.close()
    job.stderr.close()
    assert job.wait(timeout=30) == 0
    assert {"case.out.h5", "report.json"} < {file.name for file in halolab.folder.iterdir()}
