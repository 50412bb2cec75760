"""One run of a point: its folder, the script that runs it, and what it left."""

import hashlib
import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halolab_tools.sweep.points import Point, Settings

TIMED = ("converged", "roundoff", "completed")
# Running these again would give the same result, and no time.
UNTIMED = ("not-converged", "diverged", "deadlock")


def set_flags(settings: Settings) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:10]


@dataclass(frozen=True)
class Sweep:
    """What all points share. The paths are absolute."""

    program: Path
    input: Path
    folder: Path
    launcher: Sequence[str]
    threads: int


class Job:
    def __init__(self, sweep: Sweep, point: Point, repeat: int) -> None:
        self.sweep = sweep
        self.point = point
        self.repeat = repeat  # counted from 1
        # The name covers all that the result depends on, so a changed input runs afresh.
        identity = (sweep.input.read_bytes(), sweep.threads, sorted(point.settings.items()))
        first = sweep.folder / f"{point.ranks}-ranks-{digest(repr(identity))}"
        self.folder = first if repeat == 1 else first / f"repeat-{repeat}"
        self.script = self.folder / "job.sh"
        self.log = self.folder / "log.txt"
        self._report = self.folder / "report.json"

    def command(self) -> str:
        return shlex.join([
            *self.sweep.launcher, "-n", str(self.point.ranks), str(self.sweep.program),
            "run", str(self.sweep.input), *set_flags(self.point.settings),
            "--json", self._report.name])

    def prepare(self) -> None:
        """Writes the script, and clears away what an earlier try left."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._report.unlink(missing_ok=True)
        self.log.unlink(missing_ok=True)
        variables = ["OMP_NUM_THREADS"]
        # Under mpiexec this one would confine all of a node's ranks to the CPUs of one.
        if Path(self.sweep.launcher[0]).name == "srun":
            variables.append("SRUN_CPUS_PER_TASK")
        threads = " ".join(f"{name}={self.sweep.threads}" for name in variables)
        self.script.write_text(
            "#!/bin/sh\n"
            f"cd {shlex.quote(str(self.folder))} || exit\n"
            f"export {threads}\n"
            f"exec {self.command()} </dev/null >{self.log.name} 2>&1\n",
            errors="surrogateescape")

    def report(self) -> dict[str, Any]:
        """Empty until a run has written one, and if a crash has left it unreadable."""
        try:
            report = json.loads(self._report.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return report if isinstance(report, dict) else {}

    def status(self) -> str:
        return str(self.report().get("status", "failed" if self.script.exists() else "pending"))

    def errors(self) -> list[str]:
        """What halolab or Slurm said went wrong."""
        lines = self.log.read_text(errors="replace").splitlines() if self.log.exists() else []
        return [line for line in lines if ": error: " in line]

    def finished(self) -> bool:
        return self.status() in (*TIMED, *UNTIMED)


Repeats = Sequence[Job]  # the runs of one point


def dead_end(repeats: Repeats) -> Job | None:
    """The run, if any, which shows that the point has no time to measure."""
    return next((job for job in repeats if job.status() in UNTIMED), None)


def unfinished(repeats: Repeats) -> list[Job]:
    return [] if dead_end(repeats) else [job for job in repeats if not job.finished()]
