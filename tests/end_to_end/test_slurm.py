"""The job scripts, on the real Slurm that scripts/private-slurm starts."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import h5py
import pytest
from faults import preloading

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
EXAMPLES = SCRIPTS.parent / "inputs"

# Jobs run side by side on this machine's cores, which their ranks cannot know, so they poll.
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
def test_the_ranks_have_all_the_cpus_of_their_job(slurm, script, launcher):
    slurm.probe('scontrol show step "$SLURM_JOB_ID.0"')
    job = slurm.submit(script, launcher=launcher)
    slurm.wait(job)
    cpus = [word for word in slurm.log(job).split() if word.startswith("CPUs=")]
    assert len(cpus) == 4 and all(int(word.removeprefix("CPUs=")) >= 4 for word in cpus)


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script, flags, ranks", [
    ("solve.sbatch", "", 4), ("solve.sbatch", "--nodes=2 --ntasks-per-node=3", 6),
    ("solve.sbatch", "--cpus-per-task=2", 2),
    ("compare.sbatch", "", 4), ("compare.sbatch", "--ntasks-per-node=3", 6)])
def test_a_job_has_the_ranks_that_were_asked_for(slurm, script, flags, ranks, launcher):
    slurm.probe("echo rank")
    job = slurm.submit(script, launcher=launcher, flags=flags.split())
    slurm.wait(job)
    assert slurm.log(job).splitlines().count("rank") == ranks


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script, nodes", [("solve.sbatch", 1), ("compare.sbatch", 2)])
def test_two_ranks_get_two_cpus(slurm, script, nodes, launcher):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one CPU")
    brief = ["--iterations=1", "--repeats=1", "--modes=sendrecv"] if "compare" in script else []
    job = slurm.submit(script, "case.toml", *brief, "--json=report.json", launcher=launcher,
                       flags=[f"--nodes={nodes}", "--ntasks=2"])
    slurm.wait(job)
    first, second = (rank["thread_cpus"] for rank in slurm.report()["placement"])
    assert "waiting for a core" not in slurm.log(job), (first, second)


def test_the_ranks_of_a_job_notice_that_its_nodes_share_cores(slurm):
    if len(os.sched_getaffinity(0)) >= 8:
        pytest.skip("every rank has a CPU")
    slurm.wait(slurm.submit("solve.sbatch", "case.toml", "--set", "exchange.wait=auto",
                            "--json", "report.json", flags=["--ntasks=8"]))
    assert slurm.report()["wait"] == "poll"


@pytest.mark.parametrize("cpus_of_rank, places", [(2, "cores"), (64, "")])
def test_only_a_rank_that_is_bound_binds_its_threads(halolab, slurm, cpus_of_rank, places):
    halolab.write(f"#!/bin/sh\necho {cpus_of_rank}\n", "nproc").chmod(0o755)
    slurm.env["PATH"] = f"{halolab.folder}:{slurm.env['PATH']}"
    slurm.probe('echo "threads=$OMP_NUM_THREADS places=$OMP_PLACES"')
    job = slurm.submit("solve.sbatch", flags=["--ntasks=1", "--cpus-per-task=2"])
    slurm.wait(job)
    assert f"threads=2 places={places}" in slurm.log(job).splitlines()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_both_scripts_run_every_example(slurm, example):
    shutil.copytree(EXAMPLES, slurm.folder / "inputs")
    for maker in slurm.folder.glob(f"inputs/{example.stem}_*.py"):
        slurm(sys.executable, maker)
    case = [f"inputs/{example.name}", "--set", "exchange.wait=poll"]
    jobs = [slurm.submit("solve.sbatch", *case, flags=["--ntasks=2"]),
            slurm.submit("compare.sbatch", *case, "--iterations=1", "--repeats=1",
                         "--modes=sendrecv", flags=["--nodes=1", "--ntasks=2"])]
    for job in jobs:
        slurm.wait(job)


def test_a_lone_run_in_an_interactive_shell_is_not_taken_for_a_failed_launch(halolab, slurm):
    run = f"{shlex.quote(halolab.program)} run case.toml"
    halolab.write(f"""[ $SLURM_PROCID = 0 ] || exit 0
        {run} --json report.json
        srun --overlap --mpi=none sh -c {shlex.quote(run + '; true')} 2>nested.txt""", "typed.sh")
    slurm("script", "--quiet", "--return", "--command",
          "srun --mpi=none --ntasks=2 --pty sh typed.sh", "/dev/null")
    assert slurm.report()["ranks"] == 1
    assert "2 separate programs" in (halolab.folder / "nested.txt").read_text()


def test_plain_srun_is_refused_with_the_plugin_to_use(halolab, slurm):
    result = slurm("srun", "--mpi=none", *BOTH_NODES, halolab.program, "run", "case.toml", code=2)
    assert result.stderr.count("halolab: error:") == 1
    assert all(f"--mpi={plugin}" in result.stderr for plugin in ["pmi2", "pmix", "cray_shasta"])
    assert not list(halolab.folder.glob("*.h5"))


def test_a_hang_in_finalize_under_srun_ends_with_the_code_of_the_work(halolab, slurm):
    if slurm.open_mpi:
        pytest.skip("its launcher fails a rank that left without finalizing")
    fault = preloading(halolab, "faulty_rank", RANK_FAULT="1 hang MPI_Finalize 1")
    result = slurm("srun", "--mpi=pmi2", *BOTH_NODES, "env", *map("=".join, fault.items()),
                   halolab.program, "run", "case.toml", "--grace-time", "0.5")
    assert "The work is done" in result.stderr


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


@pytest.mark.parametrize("script", ["solve.sbatch", "compare.sbatch"])
def test_each_task_of_an_array_has_its_own_input_and_log(slurm, script):
    slurm.probe('echo "$@"')
    array = slurm.submit(script, "case-%a.toml", flags=["--array=3,7", "--nodes=1", "--ntasks=1"])
    for index in 3, 7:
        slurm.wait(f"{array}_{index}")
        log = slurm.log(slurm.show(f"{array}_{index}")["JobId"])
        assert re.findall(r"case-\S+", log) == [f"case-{index}.toml"]


def test_an_array_names_its_outputs_after_an_input_that_follows_options(slurm):
    slurm.probe('echo "$@"')
    array = slurm.submit("solve.sbatch", "--set", "constants.n=%a", "--quiet", "in/case.toml",
                         flags=["--array=3", "--nodes=1", "--ntasks=1"])
    slurm.wait(f"{array}_3")
    assert "output.file=case-3.out.h5 " in slurm.log(array)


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
