"""Plans a sweep, runs the points that are not finished, and collects them all."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from halolab_tools.speedup import Row
from halolab_tools.sweep import results, slurm
from halolab_tools.sweep.arguments import parse
from halolab_tools.sweep.changes import Changes, changes_since
from halolab_tools.sweep.grids import grown, strong_rank_counts
from halolab_tools.sweep.input_file import InputFile
from halolab_tools.sweep.job import Job, Repeats, Sweep, dead_end, unfinished
from halolab_tools.sweep.plan import grid_cells
from halolab_tools.sweep.points import TILES, Point, SweepError, combine, rank_counts, with_threads
from halolab_tools.sweep.prediction import predict, ranks_a_node
from halolab_tools.sweep.table import table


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
    return Sweep(program, source, folder.resolve(), launcher)


def points_of(sweep: Sweep, arguments: argparse.Namespace) -> list[Point]:
    """With the input's grid, and one thread."""
    named = [(TILES, arguments.tiles), ("exchange.mode", arguments.modes)]
    axes: dict[str, list[str]] = {}
    for key, values in [*named, *arguments.vary]:
        if values:
            axes[key] = list(dict.fromkeys([*axes.get(key, []), *values]))
    ranks_for = (partial(rank_counts, arguments.ranks) if arguments.scaling == "weak"
                 else partial(strong_rank_counts, sweep, arguments.ranks))
    return list(combine(ranks_for, axes, [("output.file", '""'), *arguments.set]))


def jobs_of(sweep: Sweep, points: Sequence[Point], arguments: argparse.Namespace) -> list[Repeats]:
    if arguments.scaling == "weak":
        points = [grown(sweep, point, grid_cells(sweep, point.settings)) for point in points]
    return [[Job(sweep, point, repeat + 1) for repeat in range(arguments.repeats)]
            for point in with_threads(points, arguments.threads)]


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
    asked = points_of(sweep, arguments)
    points = jobs_of(sweep, asked, arguments)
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
        queued = in_queue(jobs, arguments)
        weak = arguments.scaling == "weak"
        rows = results.collect(points, queued, weak)
        path = results.write(rows, [], arguments.scaling, sweep.folder)
        print(f"{table(rows, weak)}\nwrote {path}")
        complete = all([check_complete(points, queued), check_runs(jobs)])
        if arguments.predict:
            add_predictions(sweep, asked, jobs, rows, arguments)
    if changes.bar_new_runs():
        note(f"{'error' if changes.files else 'note'}: {changes.advice()}")
    return 0 if complete and not changes.files else 1


def add_predictions(sweep: Sweep, points: Sequence[Point], jobs: Sequence[Job], rows: Sequence[Row],
                    arguments: argparse.Namespace) -> None:
    options = list(arguments.plan)
    if not any(option.startswith("--ranks-per-node") for option in options):
        options.append(f"--ranks-per-node={ranks_a_node(jobs, rows)}")
    note(f"predicting up to {arguments.predict} ranks, with plan {shlex.join(options)}")
    curves = predict(sweep, points, arguments.scaling == "weak", arguments.predict, options)
    for warning in dict.fromkeys(text for curve in curves for text in curve["warnings"]):
        note(f"warning: {warning}")
    results.write(rows, curves, arguments.scaling, sweep.folder)
    print(f"halolab-plot {shlex.quote(str(sweep.folder / 'sweep.json'))} draws the prediction")


def check_runs(jobs: Sequence[Job]) -> bool:
    """Whether all runs that should have the same bits have them."""
    if any(map(results.lacks_threads, jobs)):
        note("warning: runs had fewer threads than --threads asks for, so their efficiency is "
             "too low; halolab --version says whether it was built with threads")
    pair = results.runs_with_other_bits(jobs)
    if pair:
        note(f"error: {pair[0].folder} and {pair[1].folder} did the same work, but their checksums "
             "differ, so data were moved wrongly; try halolab check-mpi")
    return not pair


def check_complete(points: Sequence[Repeats], queued: Sequence[Job]) -> bool:
    """Whether every point is finished or queued."""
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
