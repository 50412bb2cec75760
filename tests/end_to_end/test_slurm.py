"""The job scripts and sweeps, on the real Slurm that scripts/private-slurm starts."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

# The two nodes share this machine's cores, which the ranks cannot know, so they are told to poll.
CASE = """
[grid]
cells = [96, 80]
[equation]
source = "x * exp(y)"
[exchange]
wait = "poll"
"""
JACOBI = ["--set", "solver.method=jacobi", "--set", "solver.tolerance=0",
          "--set", "solver.max_iterations=400", "--set", "solver.check_every=10"]
# One late rank stretches those iterations over two seconds, on a machine of any speed.
SLOWLY = ["--set", "decomposition.halo=1", "--delay", "1:0.005"]
BOTH_NODES = ["--nodes=2", "--ntasks=4", "--ntasks-per-node=2"]
LAUNCHERS = {"srun": {}, "mpiexec": {"HALOLAB_LAUNCHER": os.environ.get("MPIEXEC", "mpiexec")}}


@pytest.fixture(scope="module")
def cluster_environment():
    if not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Slurm is not installed; run scripts/private-slurm install")
    # Settings meant for another Slurm must not reach this one.
    env = {key: value for key, value in os.environ.items()
           if not key.startswith(("SLURM_", "SBATCH_", "SRUN_", "SQUEUE_", "HALOLAB_LAUNCHER"))}
    with tempfile.TemporaryDirectory() as parent:
        def private_slurm(verb):
            return subprocess.check_output(
                [SCRIPTS / "private-slurm", verb, f"{parent}/slurm"], env=env, text=True)
        settings = [word.split("=", 1) for word in private_slurm("start").split() if "=" in word]
        yield {**env, **dict(settings)}
        private_slurm("stop")


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


class Slurm:
    def __init__(self, halolab, env):
        self.folder = halolab.folder
        self.env = {**env, "HALOLAB": halolab.program}

    def __call__(self, *command, code=0, env=None):
        result = subprocess.run(
            command, cwd=self.folder, env={**self.env, **(env or {})}, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=120)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def submit(self, script, *arguments, launcher="srun"):
        return self("sbatch", "--parsable", *BOTH_NODES, SCRIPTS / "slurm" / script, *arguments,
                    env=LAUNCHERS[launcher]).stdout.strip()

    def show(self, job):
        words = self("scontrol", "show", "job", job).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"halolab-*-{job}.log"))

    def wait(self, job, state="COMPLETED"):
        wait_until(lambda: self.show(job)["JobState"] not in ("PENDING", "RUNNING", "COMPLETING"))
        assert self.show(job)["JobState"] == state, self.log(job)

    def report(self):
        return json.loads((self.folder / "report.json").read_text())


@pytest.fixture
def slurm(halolab, cluster_environment):
    halolab.write(CASE)
    runner = Slurm(halolab, cluster_environment)
    yield runner
    runner("scancel", "--partition=local")


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_solve_across_both_nodes_has_the_bits_of_a_serial_one(halolab, slurm, launcher):
    job = slurm.submit("solve.sbatch", "case.toml", "--json", "report.json", launcher=launcher)
    serial = halolab.report("run", "case.toml", settings={"output.file": "serial.h5"})
    slurm.wait(job)
    report = slurm.report()
    assert (report["ranks"], report["checksum"]) == (4, serial["checksum"])
    assert report["slurm"] == {"job_id": job, "nodes": "node[1-2]"}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_comparison_across_both_nodes_has_the_bits_of_a_serial_one(halolab, slurm, launcher):
    arguments = ["case.toml", "--iterations", "4", "--repeats", "2",
                 "--modes", "nonblocking,sendrecv,persistent"]
    job = slurm.submit("compare.sbatch", *arguments, "--json", "report.json", launcher=launcher)
    serial = halolab.report("compare", *arguments)["results"][0]["checksum"]
    slurm.wait(job)
    assert [row["checksum"] for row in slurm.report()["results"]] == [serial] * 3


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script", ["solve.sbatch", "compare.sbatch"])
def test_the_ranks_have_all_the_cpus_of_their_job(halolab, slurm, script, launcher):
    probe = halolab.write('#!/bin/sh\nscontrol show step "$SLURM_JOB_ID.0"\n', "probe")
    os.chmod(probe, 0o755)
    slurm.env["HALOLAB"] = str(probe)
    job = slurm.submit(script, launcher=launcher)
    slurm.wait(job)
    cpus = [word for word in slurm.log(job).split() if word.startswith("CPUs=")]
    assert len(cpus) == 4 and all(int(word.removeprefix("CPUs=")) >= 4 for word in cpus)


def test_plain_srun_is_refused_with_the_plugin_to_use(halolab, slurm):
    result = slurm("srun", "--mpi=none", *BOTH_NODES, halolab.program, "run", "case.toml", code=2)
    assert result.stderr.count("halolab: error:") == 1
    assert "--mpi=pmi2" in result.stderr
    assert not list(halolab.folder.glob("*.h5"))


def solution(path):
    with h5py.File(path) as file:
        history = {name: values[:].tobytes() for name, values in file["history"].items()}
        return file["u"][:].tobytes(), history, file.attrs["iterations"]


def start_solving(slurm, launcher):
    """Submits a slow solve, and returns once it is under way."""
    job = slurm.submit("solve.sbatch", "case.toml", *JACOBI, *SLOWLY, launcher=launcher)
    wait_until(lambda: "Starting afresh" in slurm.log(job))
    return job


def assert_as_if_uninterrupted(halolab):
    halolab("run", "case.toml", *JACOBI, settings={"output.file": "straight.h5"})
    assert solution(halolab.folder / "case.out.h5") == solution(halolab.folder / "straight.h5")
    assert not (halolab.folder / "case.out.checkpoint.h5").exists()


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_signalled_job_requeues_itself_and_ends_as_if_uninterrupted(halolab, slurm, launcher):
    job = start_solving(slurm, launcher)
    slurm("scancel", "--signal=USR1", job)  # what Slurm sends before the time limit
    slurm.wait(job)
    assert slurm.show(job)["Restarts"] == "1"
    assert "continuing" in slurm.log(job).lower()
    assert_as_if_uninterrupted(halolab)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_scancel_leaves_a_usable_checkpoint(halolab, slurm, launcher):
    job = start_solving(slurm, launcher)
    slurm("scancel", job)
    slurm.wait(job, "CANCELLED")
    assert slurm.show(job)["Restarts"] == "0"
    assert (halolab.folder / "case.out.checkpoint.h5").exists(), slurm.log(job)
    assert "continuing" in halolab("run", "case.toml", *JACOBI, "--restart").err.lower()
    assert_as_if_uninterrupted(halolab)


def test_a_sweep_yields_its_csv_and_each_point_asks_for_its_own_tasks(halolab, slurm):
    folder = halolab.folder / "it's 100%j $HOME"
    sweep = [SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--folder", folder,
             "--ranks", "1,2,6", "--modes", "sendrecv,nonblocking"]
    slurm(*sweep, "--no-wait", "--sbatch=--hold")
    queue = slurm("squeue", "--noheader", "--format=%i %C").stdout.split()
    assert sorted(queue[1::2]) == ["1", "1", "2", "2", "6", "6"]
    assert "0 to run" in slurm(*sweep, "--no-wait").stderr

    slurm("scontrol", "release", ",".join(queue[::2]))
    assert "0 to run" in slurm(*sweep).stderr
    with open(folder / "sweep.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["ranks"] for row in rows] == ["1", "2", "6"] * 2
    assert {row["checksum"] for row in rows} == {halolab.report("run", "case.toml")["checksum"]}
    assert all(float(row["efficiency"]) > 0 for row in rows)


def test_a_sweep_goes_on_past_a_point_that_slurm_refuses(halolab, slurm):
    folder = halolab.folder / "back\\slash %j"
    slurm(SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--ranks", "1,64", "--folder", folder,
          code=1)
    results = json.loads((folder / "sweep.json").read_text())["results"]
    assert [row["status"] for row in results] == ["converged", "failed"]
