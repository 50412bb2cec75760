"""The sides that hold a workload against the code that it stands for."""

import time
import tomllib
from dataclasses import dataclass
from itertools import product
from typing import Any

from halolab_tools.benchmark.commands import ROOT, Failed, Unavailable, report_of
from halolab_tools.benchmark.launch import Launch, set_flags
from halolab_tools.benchmark.sides import Sample, Sides

OCEAN = ROOT / "inputs/ocean.toml"
VALUE_BYTES = {"float32": 4, "float64": 8}

# Those that scripts/peers/fields_by_hand.c has too.
MODES = "sendrecv", "nonblocking", "shared"
TILES = (1, 2), (2, 1)


@dataclass(frozen=True)
class Way:
    tiles: tuple[int, int]
    mode: str
    corners: str

    @staticmethod
    def of_row(row: Any) -> "Way":
        px, py = row["tiles"]
        return Way((px, py), row["mode"], row["corners"])

    def __str__(self) -> str:
        return f"{self.tiles[0]}x{self.tiles[1]} {self.mode} {self.corners}"


WAYS = [Way(*way) for way in product(TILES, MODES, ("messages", "phases"))]


def array_arguments(case: Any) -> list[int]:
    """What fields_by_hand must know of an input, besides its cells and tiles."""
    workload = case["workload"]
    periodic = [case.get("boundary", {}).get(side, {}).get("type") == "periodic"
                for side in ("left", "bottom")]
    cell_bytes = [group.get("levels", 1) * VALUE_BYTES[group.get("type", "float64")]
                  for group in workload["fields"].values() for _ in range(group.get("count", 1))]
    return [*map(int, periodic), workload["radius"], int(workload["stencil"] == "box"), *cell_bytes]


def race_ocean(sides: Sides, shrink: int) -> Sample:
    program = sides.halolab.with_name("fields_by_hand")
    if not program.exists():
        raise Unavailable(f"there is no {program}")
    case = tomllib.loads(OCEAN.read_text())
    radius = case["workload"]["radius"]
    cells = [max(count // shrink, 2 * radius) for count in case["grid"]["cells"]]
    launch = sides.launch("ranks")
    compared = launch.report(
        "compare", OCEAN, *set_flags({"grid.cells": cells, "decomposition.halo": radius}),
        "--modes", ",".join(MODES), "--tiles", ",".join(f"{px}x{py}" for px, py in TILES),
        "--corners", "all")
    theirs = {tiles: report_of([*launch.launcher, program, *cells, *tiles, *array_arguments(case)],
                               launch.env) for tiles in TILES}
    ours, by_hand = {}, {}
    for row in compared["results"]:
        way = Way.of_row(row)
        rival = theirs[way.tiles][f"{way.mode} {way.corners}"]
        if rival["bytes"] != row["exchange_bytes"]:
            raise Failed(f"{way} sends {rival['bytes']} bytes by hand, and "
                         f"{row['exchange_bytes']} in halolab")
        ours[way] = 1e6 * row["seconds_per_bare_exchange"]["median"]
        by_hand[way] = 1e6 * rival["seconds"]
    recommended = Way.of_row(compared["recommendation"])
    return {**{f"{way}{who}, us": times[way]
               for way in WAYS for who, times in (("", ours), (" by hand", by_hand))},
            "recommended, us": ours[recommended], "recommended by hand, us": by_hand[recommended],
            "best by hand, us": min(by_hand.values())}


def star(sides: Sides, cells: int) -> Sample:
    """A step reads a double a cell, and writes one."""
    case = sides.scratch / "star.toml"
    case.write_text(f"grid.cells = [{cells}, {cells}]\n"
                    'workload = { steps = 96, stencil = "star", radius = 2 }\n')
    return {"GB/s": 16 * sides.launch("ranks").report("run", case)["cells_per_second"] / 1e9}


def plan_ocean(sides: Sides) -> Sample:
    start = time.perf_counter()
    Launch(sides.halolab).report("plan", OCEAN, "--ranks", 2048, "--ranks-per-node", 128)
    return {"seconds": time.perf_counter() - start}
