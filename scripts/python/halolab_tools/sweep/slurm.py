"""Runs as Slurm jobs. A job's name comes from its folder, by which it is found in the queue."""

import getpass
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from halolab_tools.sweep.job import Job, digest

LONGEST_PAUSE = 30.0  # seconds between looks at the queue, which all of a cluster's users share


def job_name(job: Job) -> str:
    return f"halolab-sweep-{digest(str(job.folder))}"


def literal(path: Path) -> str:
    """Slurm expands % in the name of an output file, unless the name has a backslash."""
    special = "\\" if "\\" in str(path) else "%"
    return str(path).replace(special, 2 * special)


def sbatch_command(job: Job, options: Sequence[str]) -> list[str]:
    return ["sbatch", f"--output={literal(job.slurm_log)}", *options,
            f"--job-name={job_name(job)}", f"--ntasks={job.point.ranks}",
            f"--cpus-per-task={job.point.threads}", str(job.script)]


def submit(job: Job, options: Sequence[str]) -> bool:
    """Whether Slurm took the job. If not, the job's log says why."""
    answer = subprocess.run(sbatch_command(job, options), capture_output=True, check=False)
    if answer.returncode == 0:
        job.receipt.write_bytes(answer.stdout)
    else:
        job.log.write_bytes(answer.stderr)
    return answer.returncode == 0


def in_queue(jobs: Sequence[Job]) -> list[Job]:
    names = subprocess.check_output(
        ["squeue", "--all", "--noheader", "--format=%j", f"--user={getpass.getuser()}"],
        text=True, errors="replace").splitlines()
    return [job for job in jobs if job_name(job) in names]


def wait_for(jobs: Sequence[Job]) -> None:
    pause = 0.5
    while in_queue(jobs):
        time.sleep(pause)
        pause = min(1.2 * pause, LONGEST_PAUSE)
