"""Plans a sweep, runs the points that are not finished, and collects them all."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from halolab_tools.sweep import results, slurm
from halolab_tools.sweep.arguments import parse
from halolab_tools.sweep.changes import Changes, changes_since
from halolab_tools.sweep.input_file import InputFile
from halolab_tools.sweep.job import Job, Repeats, Sweep, dead_end, set_flags, unfinished
from halolab_tools.sweep.points import TILES, Pair, Settings, SweepError, combine, grown


def note(text: str) -> None:
    print(f"halolab-sweep: {text}", file=sys.stderr)


def locate(program: str, first: Sequence[Path] = ()) -> Path:
    found = shutil.which(program, path=os.pathsep.join([*map(str, first), *os.get_exec_path()]))
    if found is None:
        raise SweepError(f"cannot find the program {program}")
    return Path(found).absolute()


def sweep_of(arguments: argparse.Namespace) -> Sweep:
    here = Path(sys.argv[0]).parent
    program = (locate(arguments.halolab) if arguments.halolab
               else locate("halolab", first=[here, here.parent / "build/release/bin"]))
    launcher = arguments.launcher or (["srun", "--mpi=pmi2"] if arguments.slurm else ["mpiexec"])
    if not arguments.dry_run:
        launcher = [str(locate(launcher[0])), *launcher[1:]]
    folder = arguments.folder or Path(f"{arguments.input.stem}.sweep")
    source = InputFile(arguments.input.absolute(), arguments.input.read_bytes())
    return Sweep(program, source, folder.resolve(), launcher, arguments.threads)


def grid_cells(sweep: Sweep, settings: Settings) -> Pair:
    """Asks halolab, so that the input is read in one way only."""
    flags = set_flags({**settings, **sweep.input.data(settings).absolute_names, TILES: "auto"})
    # The file may have been edited since the sweep read the text that its points get.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, sweep.input.path.name)
        copy.write_bytes(sweep.input.text)
        plan = subprocess.run(
            [str(sweep.program), "plan", str(copy), "--ranks", "1", "--json", "-", *flags],
            stdout=subprocess.PIPE, check=False)
    if plan.returncode != 0:
        raise SweepError("weak scaling needs the input's grid, which halolab could not read")
    nx, ny = json.loads(plan.stdout)["cells"]
    return nx, ny


def jobs_of(sweep: Sweep, arguments: argparse.Namespace) -> list[Repeats]:
    named = [(TILES, arguments.tiles), ("exchange.mode", arguments.modes)]
    axes: dict[str, list[str]] = {}
    for key, values in [*named, *arguments.vary]:
        if values:
            axes[key] = list(dict.fromkeys([*axes.get(key, []), *values]))
    points = combine(arguments.ranks, axes, [("output.file", '""'), *arguments.set])
    if arguments.scaling == "weak":
        points = (grown(point, lambda settings: grid_cells(sweep, settings)) for point in points)
    return [[Job(sweep, point, repeat + 1) for repeat in range(arguments.repeats)]
            for point in points]


def start(job: Job, arguments: argparse.Namespace) -> None:
    if arguments.dry_run:
        if arguments.slurm:
            print(shlex.join(slurm.sbatch_command(job, arguments.sbatch)))
        print(job.command())
        return
    job.prepare()
    if arguments.slurm:
        outcome = "submitted" if slurm.submit(job, arguments.sbatch) else "refused by sbatch"
    else:
        subprocess.run(["sh", str(job.script)], check=False)
        outcome = job.status()
    name = job.folder.relative_to(job.sweep.folder)
    note(f"{name} {job.point.series}".rstrip() + f": {outcome}")


def in_queue(jobs: Sequence[Job], arguments: argparse.Namespace) -> list[Job]:
    """A sweep that was submitted may also be collected without --slurm, and away from Slurm."""
    submitted = any(job.submitted() and not job.finished() for job in jobs)
    ask = (arguments.slurm and not arguments.dry_run) or (submitted and shutil.which("squeue"))
    return slurm.in_queue(jobs) if ask else [job for job in jobs if job.may_be_queued()]


def start_missing(points: Sequence[Repeats], queued: Sequence[Job], changes: Changes,
                  arguments: argparse.Namespace) -> None:
    def is_due(job: Job) -> bool:
        # A job costs its allocation each time, and would meet the same limit again.
        return job not in queued and (arguments.retry or not job.submitted())

    # Two points can come to the same run, as rows and columns do on one rank.
    to_do = {job.folder: (job, repeats) for repeats in points for job in unfinished(repeats)
             if is_due(job) and not changes.bar_new_runs()}
    each = f" of {arguments.repeats} repeats" if arguments.repeats > 1 else ""
    note(f"{len(points)} points{each}, {len(to_do)} to run")
    # The points take turns, so that a machine whose speed drifts treats them alike.
    for job, repeats in sorted(to_do.values(), key=lambda item: item[0].repeat):
        if not dead_end(repeats):
            start(job, arguments)


def run(arguments: argparse.Namespace) -> int:
    sweep = sweep_of(arguments)
    points = jobs_of(sweep, arguments)
    jobs = [job for repeats in points for job in repeats]
    queued = in_queue(jobs, arguments)
    changes = changes_since([job for job in jobs if job.finished() or job in queued])
    start_missing(points, queued, changes, arguments)
    complete = True
    if not arguments.dry_run:
        if arguments.slurm and not arguments.no_wait:
            note("waiting for Slurm; after Ctrl-C the jobs go on, and the same command "
                 "collects them")
            slurm.wait_for(jobs)
        complete = summarise(points, in_queue(jobs, arguments), arguments.scaling, sweep.folder)
    if changes.bar_new_runs():
        note(f"{'error' if changes.files else 'note'}: {changes.advice()}")
    return 0 if complete and not changes.files else 1


def summarise(points: Sequence[Repeats], queued: Sequence[Job], scaling: str, folder: Path) -> bool:
    """Whether every point is finished or queued."""
    rows = results.collect(points, queued, scaling)
    path = results.write(rows, scaling, folder)
    print(f"{results.table(rows)}\nwrote {path}")
    missing = [[job for job in unfinished(repeats) if job not in queued] for repeats in points]
    failures = [jobs[0] for jobs in missing if jobs and jobs[0].status() != "pending"]
    for job in failures:
        cause = "".join(f"\n  {line}" for line in job.errors()[:1])
        note(f"a point did not finish ({job.status()}); its log is in {job.folder}{cause}")
    if any(job.submitted() for job in failures):
        note("--retry submits such points again; --sbatch can give them more time or memory")
    return not any(missing)


def main() -> int:
    try:
        return run(parse())
    except (SweepError, FileNotFoundError, IsADirectoryError) as error:
        note(f"error: {error}")
        return 2
    except (OSError, subprocess.CalledProcessError) as error:
        note(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        note("interrupted; the same command goes on from here")
        return 130
