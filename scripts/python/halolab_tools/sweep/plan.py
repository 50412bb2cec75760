"""What a sweep asks `halolab plan`, so that the input is read in one way only."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from halolab_tools.speedup import Row
from halolab_tools.sweep.job import Sweep, set_flags
from halolab_tools.sweep.points import TILES, Pair, Settings, SweepError


def plan_report(sweep: Sweep, settings: Settings, ranks: Sequence[int],
                options: Sequence[str] = ()) -> Row:
    flags = set_flags({**settings, **sweep.input.data(settings).absolute_names})
    # The file may have been edited since the sweep read the text that its points get.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, sweep.input.path.name)
        copy.write_bytes(sweep.input.text)
        plan = subprocess.run(
            [str(sweep.program), "plan", str(copy), "--ranks", ",".join(map(str, ranks)),
             "--quiet", "--json", "-", *flags, *options],
            capture_output=True, text=True, errors="replace", check=False)
    if plan.returncode != 0:
        cause = plan.stderr.replace(str(copy), str(sweep.input.path)).rpartition("error: ")[2]
        raise SweepError(f"halolab plan failed: {cause.strip()}")
    return {**json.loads(plan.stdout),
            "warnings": [line.partition("warning: ")[2] for line in plan.stderr.splitlines()
                         if "warning: " in line]}


def grid_cells(sweep: Sweep, settings: Settings) -> Pair:
    """Those of the input, before weak scaling multiplies them."""
    nx, ny = plan_report(sweep, {**settings, TILES: "auto"}, [1])["cells"]
    return nx, ny


def plan_curve(sweep: Sweep, settings: Settings, ranks: Sequence[int],
               options: Sequence[str] = ()) -> Row:
    # For a single count, `plan` gives another kind of report.
    padded = {1, 2, *ranks} if len(ranks) == 1 else {*ranks}
    report = plan_report(sweep, settings, sorted(padded), options)
    return {**report, "curve": [point for point in report["curve"] if point["ranks"] in ranks]}


def ranks_that_fit(sweep: Sweep, settings: Settings, asked: Sequence[int]) -> list[int]:
    return [point["ranks"] for point in plan_curve(sweep, settings, asked)["curve"]
            if point["verdict"] != "no-fit"]
