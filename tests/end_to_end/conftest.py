"""Launching halolab from tests. $HALOLAB is the program and $MPIEXEC its launcher."""

import json
import os
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest
from faults import loading
from slurm_cluster import cluster_environment, slurm  # noqa: F401

ROOT = Path(__file__).resolve().parents[2]
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def report(self):
        """The report of a command that was given `--json -`."""
        return json.loads(self.out)


class Halolab:
    """Runs the program in a folder of the test's own."""

    inputs = ROOT / "inputs"

    def __init__(self, folder, launcher):
        self.folder = folder
        self.launcher = launcher
        self.program = str(Path(os.environ.get("HALOLAB", ROOT / "build/bin/halolab")).resolve())
        self.libraries = Path(self.program).parents[1] / "tests"
        self.started = []

    def write(self, text, name="case.toml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def environment(self, ranks, more):
        env = {**os.environ, "UCX_TLS": "self,sm", **more}
        jobs = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
        # It only saves time: see tests/support/yield_when_idle.cpp.
        yielding = self.libraries / "libyield_when_idle.so"
        if jobs * ranks > len(os.sched_getaffinity(0)) and yielding.exists():
            env |= loading(yielding, *env.get("LD_PRELOAD", "").split())
        return env

    def start(self, *arguments, ranks=1, settings=None, env=None):
        """Starts a job in its own process group. One rank runs without a launcher."""
        launcher = [*self.launcher, "-n", str(ranks)]
        command = [*(launcher if ranks > 1 else []), self.program, *map(str, arguments)]
        for key, value in (settings or {}).items():
            command += ["--set", f"{key}={value}"]
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment(ranks, env or {}),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, errors="replace", start_new_session=True)
        self.started.append(process)
        return process

    def finish(self, process, code=0, timeout=60):
        """Waits for a job and checks its exit code, unless `code` is None."""
        out, err = process.communicate(timeout=timeout)
        assert code is None or process.returncode == code, f"exit {process.returncode}\n{out}{err}"
        return Result(process.returncode, out, err)

    def __call__(self, *arguments, code=0, timeout=60, **launch):
        return self.finish(self.start(*arguments, **launch), code, timeout)

    def report(self, *arguments, **options):
        return self(*arguments, "--json", "-", **options).report

    def refused(self, *arguments, code=2, **options):
        """The one message with which a command fails."""
        result = self(*arguments, code=code, **options)
        assert result.out == ""
        assert result.err.count("halolab: error:") == 1, result.err
        return result.err

    def dataset(self, file, name):
        with h5py.File(self.folder / file) as contents:
            return contents[name][:]

    def stop_all(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.communicate(timeout=30)


@pytest.fixture
def halolab(tmp_path):
    runner = Halolab(tmp_path, shlex.split(MPIEXEC))
    yield runner
    runner.stop_all()


@pytest.fixture(scope="session")
def two_hosts_launcher():
    launcher = [str(ROOT / "scripts/two-hosts"), "--mpiexec", MPIEXEC]
    # MPICH's launcher dies of SIGPIPE if rank 0 has gone before the end of its input is passed on.
    read_input = ["sh", "-c", '[ "$PMI_RANK" != 0 ] || cat']
    trial = subprocess.run([*launcher, "-n", "2", *read_input], stdin=subprocess.DEVNULL,
                           capture_output=True, text=True, timeout=60)
    if trial.returncode != 0:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"cannot make two hosts: {trial.stderr}")
    return launcher


@pytest.fixture
def two_hosts(tmp_path, two_hosts_launcher):
    """Like `halolab`, and in its folder, but the ranks are shared between host1 and host2."""
    # Across hosts, MPICH 4.0.2 often hangs in MPI_Finalize, and each time costs the grace time.
    runner = Halolab(tmp_path, ["env", "HALOLAB_GRACE_TIME=2", *two_hosts_launcher])
    yield runner
    runner.stop_all()
