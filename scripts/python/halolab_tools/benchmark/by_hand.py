"""The side that races the library's exchange against one written by hand."""

import json
import os
import subprocess
from dataclasses import dataclass

from halolab_tools.benchmark.commands import Failed, Unavailable
from halolab_tools.benchmark.exchanges import launch_on
from halolab_tools.benchmark.sides import Sample, Sides

ALLOWANCE = 0.5  # microseconds within a host, for a call of the C interface


@dataclass(frozen=True)
class Payload:
    edge: int
    fields: int
    halo: int
    tiles: str

    def __str__(self) -> str:
        return f"{self.tiles} of {self.edge}², {self.fields} fields, halo {self.halo}"


def payloads(shrink: int) -> list[Payload]:
    sizes = (64, 1, 1), (64, 30, 3), (512, 1, 1), (512, 30, 3), (2048, 4, 1)
    return [Payload(max(edge // shrink, halo), fields, halo, tiles)
            for tiles in ("rows", "columns") for edge, fields, halo in sizes]


def race(sides: Sides, payload: Payload, hosts: int, modes: tuple[str, ...]) -> Sample:
    program = sides.halolab.with_name("exchange_race")
    if not program.exists():
        raise Unavailable(f"there is no {program}")
    launch = launch_on(sides, hosts)
    command = [*launch.launcher, program, payload.edge, payload.fields, payload.halo,
               payload.tiles, *modes]
    with subprocess.Popen(list(map(str, command)), env={**os.environ, **launch.env}, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
        line = job.stdout.readline() if job.stdout else ""
        try:
            job.wait(timeout=2)
        except subprocess.TimeoutExpired:  # across hosts, MPICH 4.0.2 can hang in MPI_Finalize
            job.terminate()
    if not line.startswith("{"):
        raise Failed(f"{program.name} gave no times for {payload}")
    times: Sample = json.loads(line)
    return {**{f"{side}, us": time for side, time in times.items()},
            **{f"{mode} less the allowance, us": times[mode] - ALLOWANCE
               for mode in modes if hosts == 1 and mode != "shared"}}
