"""Stopping `halolab run` and starting it again changes nothing."""

import os
import shutil
import signal
import time

import h5py
import pytest
from faults import held_in_first_write
from processes import ranks_of

CASE = """
[grid]
cells = [33, 20]
[equation]
source = "exp(x)*sin(5*y)"
[boundary]
top = { type = "robin", alpha = 1, value = "x" }
[solver]
method = "multigrid"
"""
CHECKPOINT = "case.out.checkpoint.h5"

# Each method's settings, a signal, and a delay an exchange that stretches it to several seconds.
SOLVERS = {
    "jacobi": ({"solver.tolerance": 1e-2, "solver.check_every": 7}, signal.SIGUSR1, 0.005),
    "sor": ({"solver.check_every": 3}, signal.SIGTERM, 0.02),
    "multigrid": ({"solver.tolerance": 1e-11}, signal.SIGINT, 0.01),
    "cg": ({"equation.coefficient": "x > 0.4 ? 100 : 1"}, signal.SIGTERM, 0.005),
}


def answer(halolab, report):
    names = "u", "history/iteration", "history/residual", "history/i", "history/j"
    return report["iterations"], [halolab.dataset(report["output"], n).tobytes() for n in names]


def wait_for(path, job):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert job.poll() is None and time.monotonic() < deadline
        time.sleep(0.002)


@pytest.mark.parametrize("method", SOLVERS)
def test_a_signal_to_one_rank_and_a_restart_on_other_ranks(halolab, method):
    solver, stop, delay = SOLVERS[method]
    solver = {"solver.method": method, **solver}
    path = halolab.write(CASE)
    whole = halolab.report("run", path, settings={**solver, "output.file": "whole.h5"})

    slow = {**solver, "checkpoint.every_seconds": 1e-6, "decomposition.halo": 1}
    job = halolab.start("run", path, "--json", "-", "--delay", f"0:{delay}", ranks=2, settings=slow)
    wait_for(halolab.folder / CHECKPOINT, job)
    rank = ranks_of(job.pid, halolab.program)[-1]
    for _ in range(3):  # as scancel may
        os.kill(rank, stop)
    stopped = halolab.finish(job, code=75).report
    assert (stopped["status"], stopped["checkpoint"]) == ("interrupted", CHECKPOINT)
    assert stopped["iterations"] < whole["iterations"]
    assert not (halolab.folder / "case.out.h5").exists()

    resumed = halolab.report("run", path, "--restart", ranks=3,
                             settings={**solver, "exchange.mode": "sendrecv"})
    assert resumed["restarted_at"] == stopped["iterations"]
    assert answer(halolab, resumed) == answer(halolab, whole)
    assert not (halolab.folder / CHECKPOINT).exists()


def test_a_long_solve_shows_progress_and_stops_through_its_launcher(halolab):
    endless = {"solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 1e12}
    job = halolab.start("run", halolab.write(CASE), ranks=2, settings=endless)
    line = next(line for line in job.stderr if "warning" not in line)
    job.send_signal(signal.SIGUSR1)
    assert "residual" in line and "iterations/s" in line and line.endswith(" h left\n")
    # MPICH's mpiexec sometimes returns 0 after it has forwarded a signal.
    assert f"--restart continues from {CHECKPOINT}" in halolab.finish(job, code=None).err
    assert job.returncode in (0, 75)


@pytest.fixture
def unfinished(halolab):
    """The checkpoint of a solve that ran out of iterations."""
    halolab("run", halolab.write(CASE), code=3, settings={"solver.max_iterations": 2})
    return halolab.folder / CHECKPOINT


def test_a_higher_limit_continues_a_solve_that_did_not_converge(halolab, unfinished):
    reworded = {"equation.source": "sin(5*y) * exp(x)"}
    resumed = halolab.report("run", "case.toml", "--restart", ranks=2, settings=reworded)
    assert resumed["restarted_at"] == 2
    found = answer(halolab, resumed)
    assert not unfinished.exists()

    afresh = halolab("run", "case.toml", "--restart", "--json", "-")
    assert f"Starting afresh, as there is no {CHECKPOINT}" in afresh.err
    assert answer(halolab, afresh.report) == found


def test_another_commands_checkpoint_is_kept_with_a_warning(halolab, unfinished):
    before = unfinished.read_bytes()
    for key, value in [("grid.cells", [33, 21]), ("grid.y", [0, 2]), ("equation.source", "x"),
                       ("equation.coefficient", 2), ("boundary.top.alpha", 2),
                       ("boundary.top.value", "1 - x"), ("solver.method", "sor")]:
        report = halolab.report("run", "case.toml", "--restart", settings={key: value})
        [warning] = report["warnings"]
        assert report["restarted_at"] is None and CHECKPOINT in warning and key in warning
    assert unfinished.read_bytes() == before


@pytest.mark.parametrize("path_is_taken", [False, True])
def test_a_restart_after_an_edit_of_the_input_is_refused(halolab, path_is_taken):
    command = "run", halolab.write(CASE), "--restart", "--set", "solver.max_iterations=2"
    if path_is_taken:
        halolab(*command, "--set", "equation.source=1", code=3)
    checkpoint = halolab.report(*command, code=3)["checkpoint"]
    halolab.write(CASE.replace("5*y", "6*y"))
    message = halolab.refused(*command)
    assert checkpoint in message and "equation.source was" in message
    halolab.write(CASE)
    assert halolab.report(*command, code=3)["restarted_at"] == 2


def test_checkpoints_of_earlier_edits_are_named_and_kept_and_bar_no_restart(halolab):
    def run_with(source, *flags, path="case.toml", limit=2, code=3):
        halolab.write(f"grid.cells = [33, 20]\nequation.source = {source}\n"
                      f'solver = {{ method = "multigrid", max_iterations = {limit} }}')
        return halolab.report("run", path, *flags, code=code)

    first = run_with(1)
    second = run_with(2, path="./case.toml")
    third = run_with(3)
    for earlier, later in (first, second), (second, third):
        assert f"supersedes {earlier['checkpoint']}," in later["warnings"][0]
    for restarted_at in 2, None:
        report = run_with(3, "--restart", limit=99, code=0)
        assert (report["restarted_at"], report["output"]) == (restarted_at, "case.out.h5")
    for source in 1, 2:
        assert run_with(source, "--restart", limit=99, code=0)["restarted_at"] == 2
    assert not list(halolab.folder.glob("*checkpoint*"))


@pytest.mark.parametrize("every_seconds", [0, 1e-6])
def test_a_looser_run_leaves_the_checkpoint_to_a_tighter_one(halolab, every_seconds):
    command = "run", halolab.write(CASE), "--restart"
    tight = {"solver.tolerance": 1e-11}
    halolab(*command, settings={**tight, "solver.max_iterations": 1}, code=3)
    loose = halolab.report(*command, settings={"solver.tolerance": 1e-4,
                                               "checkpoint.every_seconds": every_seconds})
    assert f"{CHECKPOINT} is kept" in loose["warnings"][0]
    assert halolab.report(*command, settings=tight)["restarted_at"] >= 1
    assert not (halolab.folder / CHECKPOINT).exists()


def interrupted(halolab, *flags, meanwhile=lambda: None, code=75):
    with held_in_first_write(halolab, "run", "case.toml", "--restart", "--json", "-", *flags,
                             settings={"checkpoint.every_seconds": 1e-6}) as job:
        job.send_signal(signal.SIGUSR1)
        meanwhile()
    result = halolab.finish(job, code=code)
    (halolab.folder / "go").unlink()
    return result


@pytest.mark.parametrize("other_is_earlier", [False, True])
def test_a_requeued_job_replaces_only_an_output_from_before_its_first_turn(
        halolab, other_is_earlier):
    other = "run", halolab.write(CASE), "--restart", "--set", "equation.source=0"
    other += "--set", "boundary.top.value=0"
    if other_is_earlier:
        halolab(*other)
    interrupted(halolab)
    if not other_is_earlier:
        halolab(*other)
    interrupted(halolab)
    report = halolab.report("run", "case.toml", "--restart", ranks=2)
    assert (report["output"] == "case.out.h5") == other_is_earlier
    assert halolab.dataset("case.out.h5", "u").any() == other_is_earlier


def test_a_signalled_run_saves_its_checkpoint_elsewhere_if_its_folder_is_gone(halolab):
    whole = halolab.report("run", halolab.write(CASE))
    (halolab.folder / "saved").mkdir()
    stopped = interrupted(halolab, "--set", "checkpoint.file=saved/c.h5", code=1,
                          meanwhile=lambda: shutil.rmtree(halolab.folder / "saved"))
    setting = f"checkpoint.file={stopped.report['checkpoint']}"
    assert f"add --restart --set {setting}" in stopped.err
    resumed = halolab.report("run", "case.toml", "--restart", "--set", setting)
    assert resumed["restarted_at"] == stopped.report["iterations"]
    assert resumed["checksum"] == whole["checksum"]


def test_jobs_at_once_keep_their_checkpoints_apart_and_find_them_again(halolab):
    path = halolab.write(CASE)

    def problem(number):
        return {"equation.source": number, "checkpoint.every_seconds": 1e-6, "output.file": "",
                "checkpoint.file": CHECKPOINT}

    def first_leg(number):
        settings = {**problem(number), "solver.max_iterations": number}
        return held_in_first_write(halolab, "run", path, "--restart", "--json", "-",
                                   settings=settings)

    # Each has seen that there is no checkpoint yet.
    with first_leg(1) as one, first_leg(2) as two, first_leg(3) as three:
        pass
    files = {}
    for number, job in enumerate([one, two, three], 1):
        result = halolab.finish(job, code=3)
        files[number] = result.report["checkpoint"]
        assert f"--restart continues from {files[number]}" in result.err
    assert sorted(file.name for file in halolab.folder.glob("*.h5")) == sorted(files.values())
    # The one with the plain name ends first, and removes its own.
    for number in sorted(files, key=lambda number: files[number] != CHECKPOINT):
        resumed = halolab.report("run", path, "--restart", ranks=2, settings=problem(number))
        whole = halolab.report("run", path, settings={"equation.source": number, "output.file": ""})
        assert (resumed["restarted_at"], resumed["checksum"]) == (number, whole["checksum"])
    assert not list(halolab.folder.glob("*.h5"))


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGUSR2, signal.SIGXCPU])
def test_the_rarer_signals_leave_a_checkpoint_too(halolab, stop):
    with held_in_first_write(halolab, "run", halolab.write(CASE), "--json", "-", ranks=2,
                             settings={"checkpoint.every_seconds": 1e-6}) as job:
        os.kill(ranks_of(job.pid, halolab.program)[-1], stop)
    stopped = halolab.finish(job, code=75).report
    assert halolab.report("run", "case.toml", "--restart")["restarted_at"] == stopped["iterations"]


def test_under_nohup_a_solve_ignores_sighup(halolab):
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with held_in_first_write(halolab, "run", halolab.write(CASE), "--json", "-",
                                 settings={"checkpoint.every_seconds": 1e-6}) as job:
            job.send_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, usual)
    assert halolab.finish(job).report["status"] == "converged"


def flip_a_cell(path):
    with h5py.File(path, "r+") as file:
        file["u"][3, 4] += 1e-9


def raise_the_format(path):
    with h5py.File(path, "r+") as file:
        file.attrs.modify("format_version", 3)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("spoil, cause", [
    (flip_a_cell, "damaged"), (cut_short, "damaged"), (raise_the_format, "newer")])
def test_a_spoilt_checkpoint_is_refused_and_kept(halolab, unfinished, spoil, cause):
    spoil(unfinished)
    before = unfinished.read_bytes()
    message = halolab.refused("run", "case.toml", "--restart", ranks=2)
    assert CHECKPOINT in message and cause in message
    assert unfinished.read_bytes() == before
