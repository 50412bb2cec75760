"""When solve.sbatch puts its job back in the queue, and when it does not."""

import json
import os
import re
import signal

import h5py
import pytest
from slurm_cluster import LAUNCHERS, SCRIPTS, wait_until

JACOBI = ["--set", "solver.method=jacobi", "--set", "solver.tolerance=0",
          "--set", "solver.max_iterations=400", "--set", "solver.check_every=10"]
# One late rank stretches those iterations over two seconds, on a machine of any speed.
SLOWLY = ["--set", "decomposition.halo=1", "--delay", "1:0.005"]


def solution(path):
    with h5py.File(path) as file:
        history = {name: values[:].tobytes() for name, values in file["history"].items()}
        return file["u"][:].tobytes(), history, file.attrs["iterations"]


def start_solving(slurm, launcher, *flags):
    """Submits a slow solve, and returns once it is under way."""
    job = slurm.submit("solve.sbatch", "case.toml", *JACOBI, *SLOWLY, *flags, launcher=launcher)
    wait_until(lambda: "Starting afresh" in slurm.log(job))
    return job


def assert_as_if_uninterrupted(halolab, stem="case"):
    halolab("run", "case.toml", *JACOBI, settings={"output.file": "straight.h5"})
    assert solution(halolab.folder / f"{stem}.out.h5") == solution(halolab.folder / "straight.h5")
    assert not (halolab.folder / f"{stem}.out.checkpoint.h5").exists()


def warn_of_the_time_limit(slurm, job):
    """As the script's --signal asks, and to only those processes that proctrack/cgroup signals."""
    asked = re.search(r"#SBATCH --signal=(B:)?(\w+)@", (SCRIPTS / "slurm/solve.sbatch").read_text())
    for task in slurm.tasks(job)["batch" if asked[1] else "others"]:
        os.kill(task, signal.Signals[f"SIG{asked[2]}"])


def signal_by_hand(slurm, job):
    slurm("scancel", "--signal=USR1", job)


@pytest.mark.parametrize("launcher, send", [
    ("srun", warn_of_the_time_limit), ("mpiexec", warn_of_the_time_limit),
    ("srun", signal_by_hand)])
def test_a_signalled_job_requeues_itself_and_ends_as_if_uninterrupted(
        halolab, slurm, launcher, send):
    job = start_solving(slurm, launcher)
    send(slurm, job)
    slurm.wait(job)
    assert slurm.show(job)["Restarts"] == "1"
    assert "continuing" in slurm.log(job).lower()
    assert_as_if_uninterrupted(halolab)


def test_a_signalled_task_of_an_array_requeues_only_itself(halolab, slurm):
    # Task 1 ends at once. Task 2 is slow, and as the last it has the array's own id.
    array = slurm.submit(
        "solve.sbatch", "case.toml", *JACOBI, *SLOWLY, "--set", "solver.max_iterations=400^(%a-1)",
        flags=["--array=1-2", "--ntasks=2"])
    quick, slow = f"{array}_1", f"{array}_2"
    wait_until(lambda: "Starting afresh" in slurm.log(array))
    slurm("scancel", "--batch", "--signal=USR1", slow)
    slurm.wait(slow)
    slurm.wait(quick)
    assert [slurm.show(task)["Restarts"] for task in (quick, slow)] == ["0", "1"]
    assert slurm.log(slurm.show(quick)["JobId"]).count("Starting afresh") == 1
    assert solution(halolab.folder / "case-1.out.h5")[2] == 1
    assert_as_if_uninterrupted(halolab, "case-2")


STOPPED = {"status": "interrupted", "iterations": 20, "restarted_at": 2, "checkpoint": "c.h5",
           "errors": [], "slurm": {"job_id": "JOB"}}


@pytest.mark.parametrize("differences, code", [
    ({"slurm": {"job_id": "0"}}, 0), ({"restarted_at": 20}, 75),
    ({"checkpoint": None, "errors": ["disk full"]}, 1),
    ({"errors": ["disk full; the checkpoint was saved in c.h5 on node1"]}, 1),
    ({"status": "converged", "errors": ["disk full"]}, 1)],
    ids=["of another job", "no progress", "no checkpoint", "rescued", "no output"])
def test_these_reports_requeue_nothing(halolab, slurm, differences, code):
    halolab.write(json.dumps({**STOPPED, **differences}, indent=2), "template.json")
    slurm.probe('sed "s/JOB/$SLURM_JOB_ID/" template.json >report.json')
    job = slurm.submit("solve.sbatch", "case.toml", "--json", "report.json", flags=["--ntasks=1"])
    slurm.wait(job, "FAILED" if code else "COMPLETED")
    assert (slurm.show(job)["ExitCode"], slurm.show(job)["Restarts"]) == (f"{code}:0", "0")


def test_a_report_on_standard_output_requeues_too(slurm):
    job = start_solving(slurm, "mpiexec", "--json", "-")
    warn_of_the_time_limit(slurm, job)
    slurm.wait(job)
    assert slurm.show(job)["Restarts"] == "1"
    assert '"status": "completed"' in slurm.log(job)


def test_a_job_without_a_checkpoint_file_is_not_requeued(slurm):
    job = start_solving(slurm, None, "--set", "output.file=")
    warn_of_the_time_limit(slurm, job)
    slurm.wait(job, "FAILED")
    assert (slurm.show(job)["ExitCode"], slurm.show(job)["Restarts"]) == ("75:0", "0")


def test_the_report_of_an_earlier_turn_does_not_requeue_a_run_that_fails(halolab, slurm):
    halolab.write(json.dumps({"status": "interrupted"}, indent=2), "report.json")
    job = slurm.submit("solve.sbatch", "missing.toml", "--json", "report.json")
    slurm.wait(job, "FAILED")
    assert (slurm.show(job)["ExitCode"], slurm.show(job)["Restarts"]) == ("2:0", "0")


def test_sigterm_to_slurms_own_tasks_reaches_the_ranks_of_mpiexec(halolab, slurm):
    if slurm.open_mpi:
        pytest.skip("Open MPI's daemons answer SIGTERM by killing their ranks")
    job = start_solving(slurm, "mpiexec")
    for task in sum(slurm.tasks(job).values(), []):
        os.kill(task, signal.SIGTERM)
    slurm.wait(job, "FAILED")
    assert (slurm.show(job)["ExitCode"], slurm.show(job)["Restarts"]) == ("75:0", "0")
    assert (halolab.folder / "case.out.checkpoint.h5").exists()


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_scancel_leaves_a_usable_checkpoint(halolab, slurm, launcher):
    job = start_solving(slurm, launcher)
    slurm("scancel", job)
    slurm.wait(job, "CANCELLED")
    assert slurm.show(job)["Restarts"] == "0"
    assert (halolab.folder / "case.out.checkpoint.h5").exists(), slurm.log(job)
    assert "continuing" in halolab("run", "case.toml", *JACOBI, "--restart").err.lower()
    assert_as_if_uninterrupted(halolab)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_signalled_workload_is_not_requeued(slurm, launcher):
    job = slurm.submit("solve.sbatch", "case.toml", "--json", "report.json", "--delay", "1:0.005",
                       "--set", "equation={}", "--set", "workload.steps=100000", launcher=launcher)
    wait_until(lambda: "Starting afresh" in slurm.log(job))
    warn_of_the_time_limit(slurm, job)
    slurm.wait(job, "FAILED")
    assert (slurm.show(job)["ExitCode"], slurm.show(job)["Restarts"]) == ("75:0", "0")
    assert slurm.report()["status"] == "interrupted"
    assert "not requeued; raise --time" in slurm.log(job)


def test_an_array_of_workloads_completes_and_writes_no_field(halolab, slurm):
    halolab.write('workload = {}\ngrid.cells = [32, 32]\nexchange.wait = "poll"')
    array = slurm.submit("solve.sbatch", "case.toml", "--set", "workload.steps=%a",
                         "--json", "report.json", flags=["--array=3", "--ntasks=2"])
    slurm.wait(f"{array}_3")
    assert (slurm.report()["status"], slurm.report()["iterations"]) == ("completed", 3)
    assert not list(halolab.folder.glob("*.h5"))
