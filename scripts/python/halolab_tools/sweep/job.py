"""One run of a point: its folder, the script that runs it, and what it left."""

import hashlib
import itertools
import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halolab_tools.sweep.checksums import checksum, files_behind
from halolab_tools.sweep.input_file import InputFile
from halolab_tools.sweep.points import Point, Settings, last_wins

TIMED = ("converged", "roundoff", "completed")
# Running these again would give the same result, and no time.
UNTIMED = ("not-converged", "diverged", "deadlock")
# Why a run was stopped, by what Slurm or the script wrote to its logs. The first match counts.
# The logs outlast Slurm's memory of a job, and need no accounting database.
STOPPED = {
    "changed": r"^halolab-sweep: error: .* has changed",
    "time-limit": r"DUE TO TIME LIMIT",
    "out-of-memory": r"oom[-_]kill|Out Of Memory|Exceeded job memory limit",
    "node-failure": r"DUE TO NODE FAILURE|Node failure on",
    "preempted": r"DUE TO PREEMPTION",
    "cancelled": r"\*\*\* .* CANCELLED AT ",
}
PROGRAM = "the program"  # among the names of data files


def set_flags(settings: Settings) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:10]


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file, or a crash has left it unreadable."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


@dataclass(frozen=True)
class Sweep:
    """What all points share. The paths are absolute."""

    program: Path
    input: InputFile
    folder: Path
    launcher: Sequence[str]


class Job:
    def __init__(self, sweep: Sweep, point: Point, repeat: int) -> None:
        self.sweep = sweep
        self.point = point
        self.repeat = repeat  # counted from 1
        # The name covers the input and the settings, so a change to either makes a new point.
        identity = (sweep.input.text, point.threads, sorted(point.settings.items()))
        first = sweep.folder / f"{point.ranks}-ranks-{digest(repr(identity))}"
        self.folder = first if repeat == 1 else first / f"repeat-{repeat}"
        self.script = self.folder / "job.sh"
        self.log = self.folder / "log.txt"
        self.slurm_log = self.folder / "slurm.txt"
        self.receipt = self.folder / "sbatch.txt"  # what sbatch answered when it took the job
        self._input = self.folder / f"{sweep.input.path.stem}.toml"
        self._report = self.folder / "report.json"
        self._doubtful_report = self.folder / "report-of-changed-data.json"
        self._checksums = self.folder / "checksums.json"

        data = sweep.input.data(point.settings)
        self._settings = last_wins([*point.settings.items(), *data.absolute_names.items()])
        # By relative names, so that a sweep can be moved along with its input and its data.
        self._data_files = {os.path.relpath(path, sweep.input.path.parent): path
                            for dataset in data.datasets for path in files_behind(dataset)}

    def command(self) -> str:
        return shlex.join([
            *self.sweep.launcher, "-n", str(self.point.ranks), str(self.sweep.program),
            "run", str(self._input), *set_flags(self._settings), "--json", self._report.name])

    def current_checksums(self) -> dict[str, str]:
        files = {PROGRAM: self.sweep.program, **self._data_files}
        return {name: checksum(path) for name, path in files.items()}

    def recorded_checksums(self) -> dict[str, str]:
        """Those from when the run was prepared."""
        return read_json(self._checksums)

    def prepare(self) -> None:
        """Writes the script, and keeps all that the run depends on: the input, and checksums."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._set_aside_last_try()
        self._input.write_bytes(self.sweep.input.text)
        self._checksums.write_text(json.dumps(self.current_checksums(), indent=2) + "\n")
        self.script.write_text(self._script_text(), errors="surrogateescape")

    def _set_aside_last_try(self) -> None:
        left = [path for path in (self.script, self.log, self.slurm_log, self.receipt, self._report,
                                  self._doubtful_report, self._checksums) if path.exists()]
        if left:
            folders = (self.folder / f"try-{number}" for number in itertools.count(1))
            aside = next(folder for folder in folders if not folder.exists())
            aside.mkdir()
            for path in left:
                path.rename(aside / path.name)

    def _script_text(self) -> str:
        variables = ["OMP_NUM_THREADS"]
        # Under mpiexec this one would confine all of a node's ranks to the CPUs of one.
        if Path(self.sweep.launcher[0]).name == "srun":
            variables.append("SRUN_CPUS_PER_TASK")
        threads = " ".join(f"{name}={self.point.threads}" for name in variables)
        program, *data = (shlex.join(["check", str(path), checksum(path)])
                          for path in (self.sweep.program, *self._data_files.values()))
        report = self._report.name
        # The data are checked again after the run, which may have read them late.
        return "\n".join([
            "#!/bin/sh",
            f"cd {shlex.quote(str(self.folder))} || exit",
            f"exec </dev/null >>{self.log.name} 2>&1",
            f"export {threads}",
            "check() {",
            '  [ "$([ -f "$1" ] && cksum <"$1")" = "$2" ] && return',
            "  printf 'halolab-sweep: error: %s has changed since this run was set up\\n' \"$1\"",
            f"  [ ! -e {report} ] || mv {report} {self._doubtful_report.name}",
            "  exit 1",
            "}",
            program, *data, self.command(), "code=$?", *data, "exit $code", ""])

    def report(self) -> dict[str, Any]:
        return read_json(self._report)

    def finished(self) -> bool:
        return self._outcome() in (*TIMED, *UNTIMED)

    def _outcome(self) -> str:
        report = self.report()
        return "failed" if report.get("errors") else str(report.get("status", "failed"))

    def submitted(self) -> bool:
        """Whether Slurm took its last try."""
        return self.receipt.exists() or self.slurm_log.exists()

    def may_be_queued(self) -> bool:
        """Whether Slurm took it, and nothing in its folder shows that it has ended."""
        ended = self.report() or self.errors() or self._cause_of_stop()
        return self.submitted() and not ended

    def _cause_of_stop(self) -> str | None:
        logs = self._logs()
        return next((status for status, words in STOPPED.items()
                     if re.search(words, logs, re.MULTILINE)), None)

    def status(self) -> str:
        """Of a run that is not in Slurm's queue."""
        if not self.finished():
            if not self.script.exists():
                return "pending"
            if cause := self._cause_of_stop():
                return cause
            if self.receipt.exists() and not (self.slurm_log.exists() or self.log.exists()):
                return "cancelled"  # before it began
        return self._outcome()

    def _logs(self) -> str:
        return "\n".join(log.read_text(errors="replace") for log in (self.slurm_log, self.log)
                         if log.exists())

    def errors(self) -> list[str]:
        """What Slurm, the script or halolab said went wrong."""
        return [line for line in self._logs().splitlines() if ": error: " in line]


Repeats = Sequence[Job]  # the runs of one point


def dead_end(repeats: Repeats) -> Job | None:
    """The run, if any, which shows that the point has no time to measure."""
    return next((job for job in repeats if job.finished() and job.status() in UNTIMED), None)


def unfinished(repeats: Repeats) -> list[Job]:
    return [] if dead_end(repeats) else [job for job in repeats if not job.finished()]
