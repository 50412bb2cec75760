"""The real Slurm that scripts/private-slurm starts, and the jobs that tests give it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

# Jobs run side by side on this machine's cores, which their ranks cannot know, so they poll.
CASE = """
[grid]
cells = [96, 80]
[equation]
source = "x * exp(y)"
[exchange]
wait = "poll"
"""
BOTH_NODES = ["--nodes=2", "--ntasks=4", "--ntasks-per-node=2"]
LAUNCHERS = ["srun", "mpiexec"]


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
        self.mpiexec = shlex.join(halolab.launcher)
        self.open_mpi = "Open MPI" in halolab("--version").out

    def __call__(self, *command, code=0, env=None):
        result = subprocess.run(
            command, cwd=self.folder, env={**self.env, **(env or {})}, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=120)
        assert code in (None, result.returncode), result.stdout + result.stderr
        return result

    def choose(self, launcher=None):
        """The variables that choose srun or mpiexec, or else whichever is sure to work."""
        if launcher == "mpiexec" or (launcher is None and self.open_mpi):
            return {"HALOLAB_LAUNCHER": self.mpiexec}
        if not self.open_mpi:
            return {}
        if self("srun", "--mpi=pmix", "true", code=None).returncode != 0:
            pytest.skip("srun needs PMIx to start Open MPI, and this Slurm cannot load it")
        return {"HALOLAB_LAUNCHER": "srun --mpi=pmix"}

    def submit(self, script, *arguments, launcher=None, flags=BOTH_NODES):
        return self("sbatch", "--parsable", *flags, SCRIPTS / "slurm" / script, *arguments,
                    env=self.choose(launcher)).stdout.strip()

    def show(self, job):
        words = self("scontrol", "show", "job", job).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"halolab-*-{job}.log"))

    def wait(self, job, state="COMPLETED"):
        wait_until(lambda: self.show(job)["JobState"] not in ("PENDING", "RUNNING", "COMPLETING"))
        assert self.show(job)["JobState"] == state, self.log(job)

    def probe(self, command):
        """Has the job scripts run a shell command in place of halolab."""
        path = self.folder / "probe"
        path.write_text(f"#!/bin/sh\n{command}\n")
        path.chmod(0o755)
        self.env["HALOLAB"] = str(path)

    def tasks(self, job):
        """What proctrack/cgroup signals: the processes that Slurm itself started, by step."""
        marks = {f"SLURM_JOB_ID={job}", f"SLURM_CONF={self.env['SLURM_CONF']}"}
        found = {"batch": [], "others": []}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                variables = (process / "environ").read_text(errors="replace").split("\0")
                parent = re.search(r"PPid:\s*(\d+)", (process / "status").read_text())[1]
                if marks <= set(variables) and \
                        Path(f"/proc/{parent}/comm").read_text() == "slurmstepd\n":
                    in_step = any(variable.startswith("SLURM_STEP_ID=") for variable in variables)
                    found["others" if in_step else "batch"].append(int(process.name))
        return found

    def report(self, name="report.json"):
        return json.loads((self.folder / name).read_text())


@pytest.fixture
def slurm(halolab, cluster_environment):
    halolab.write(CASE)
    runner = Slurm(halolab, cluster_environment)
    yield runner
    runner("scancel", "--partition=local")
