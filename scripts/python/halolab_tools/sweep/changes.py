"""Keeps the runs of one table to one program, and to one version of each data file."""

from collections.abc import Sequence
from dataclasses import dataclass

from halolab_tools.sweep.job import Job
from halolab_tools.sweep.points import SweepError


@dataclass(frozen=True)
class Changes:
    """How today's files compare with those of the runs that are finished or queued."""

    files: list[str]  # that differ
    unrecorded: bool  # some run has no checksums to compare

    def bar_new_runs(self) -> bool:
        return bool(self.files) or self.unrecorded

    def advice(self) -> str:
        cause = (f"{' and '.join(self.files)} changed after this sweep's runs were set up"
                 if self.files else "this sweep's runs do not record their program and data")
        return (f"{cause}, so they are collected as they are and none is added; "
                "for runs with today's files, give another --folder")


def changes_since(runs: Sequence[Job]) -> Changes:
    recorded: dict[str, str] = {}
    changed: set[str] = set()
    for job in runs:
        then, now = job.recorded_checksums(), job.current_checksums()
        for name, checksum in then.items():
            if recorded.setdefault(name, checksum) != checksum:
                raise SweepError(f"{name} was not the same for all these points, so no table can "
                                 "compare them; ask for fewer, or give another --folder")
        if then:
            changed.update(name for name in {*then, *now} if then.get(name) != now.get(name))
    return Changes(sorted(changed), not all(job.recorded_checksums() for job in runs))
