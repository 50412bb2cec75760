"""An input with a [workload] table, as its user meets it."""

import json
import re
import signal

import h5py
import numpy as np
import pytest
from faults import preloading

pytestmark = pytest.mark.side_by_side

# Of 3x2 tiles, the top left and the bottom middle are land, so two others touch only at a corner.
COAST = """
[grid]
cells = [24, 16]
x = [0, 3]
y = [0, 2]
[workload]
steps = 7
stencil = "box"
radius = 2
reduce_every = 3
active = "y > 1 ? x > 1 : x < 1 || x > 2.2"
[workload.fields.tracers]
count = 3
levels = 2
type = "float32"
[workload.fields.height]
"""


def test_one_checksum_with_and_without_dropped_tiles(halolab):
    case = halolab.write(COAST)
    alone = halolab.report("run", case)
    assert (alone["status"], alone["iterations"], alone["method"]) == ("completed", 7, "workload")
    assert alone["active_cells"] == 8 * 16 + 8 * 8 + 8 * 6
    for ranks, settings, dropped in [
            (6, {}, []), (5, {"exchange.mode": "neighbor"}, [[0, 1]]),
            (4, {"exchange.corners": "phases", "decomposition.halo": [4, 2]}, [[1, 0], [0, 1]])]:
        report = halolab.report("run", case, ranks=ranks,
                                settings={"decomposition.tiles": "3x2", **settings})
        assert report["dropped_tiles"] == dropped
        assert (report["checksum"], report["largest"]) == (alone["checksum"], alone["largest"])
    assert report["halo"] == [4, 2]
    assert list(halolab.folder.iterdir()) == [case]


def test_the_summary_draws_the_tiles_that_auto_dropped(halolab):
    summary = halolab("run", halolab.write(COAST), ranks=4).out
    assert "completed 7 steps" in summary and "4 as 3x2 tiles" in summary
    assert "2 of the 6 tiles dropped\n    .##\n    #.#\n" in summary


def test_auto_tiles_share_out_the_active_cells(halolab):
    settings = {"workload.active": "y < 0.9 || y > 1.9", "grid.cells": [240, 240]}
    plan = halolab.report("plan", halolab.write(COAST), "--ranks", 2, settings=settings)
    assert (plan["tiles"], plan["imbalance"]) == ([2, 1], 1)


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_one_wrong_bit_in_one_ghost_cell_changes_the_checksum(halolab, kind):
    case = halolab.write(f'grid.cells = [9, 9]\n[workload]\nsteps = 5000\nfields.a.type = "{kind}"')
    spoilt = preloading(halolab, "faulty_mpi", MPI_FAULT="one-wrong-bit")
    checksums = [halolab.report("run", case, ranks=2, env=env)["checksum"] for env in ({}, spoilt)]
    assert checksums[0] != checksums[1]


def test_a_mask_from_a_file_is_the_expression(halolab):
    x, y = np.meshgrid((np.arange(24) + 0.5) / 8, (np.arange(16) + 0.5) / 8)
    with h5py.File(halolab.folder / "sea.h5", "w") as file:
        file["depth"] = np.where(np.where(y > 1, x > 1, (x < 1) | (x > 2.2)), 4000.0, np.nan)
    case = halolab.write(COAST)
    expected = halolab.report("run", case)["checksum"]
    depth = '{ file = "sea.h5", dataset = "depth", missing = 0 }'
    for settings in {"workload.active": depth}, {"data.h": depth, "workload.active": "h > 10"}:
        assert halolab.report("run", case, ranks=3, settings=settings)["checksum"] == expected
        assert halolab.report("plan", case, "--ranks", 4, settings=settings)["tiles"] == [3, 2]
    message = halolab.refused("run", case, ranks=2, settings={
        "workload.active": '{ file = "sea.h5", dataset = "depth" }'})
    assert "workload.active" in message and "missing = 0" in message


def test_a_step_is_padded_for_its_active_cells(halolab):
    """The padding counts CPU time, which no other load can shorten."""
    case = halolab.write(COAST)
    report = halolab.report("run", case, settings={"workload.seconds_per_cell": 2e-4})
    threads = len(report["placement"][0]["thread_cpus"])
    assert report["seconds"]["solve"] >= 7 * report["active_cells"] * 2e-4 / threads


def test_a_signal_ends_it_at_one_step_on_all_ranks(halolab):
    job = halolab.start("run", halolab.write(COAST), "--json", "report.json", ranks=2,
                        settings={"workload.steps": 10**12})
    assert job.stderr.readline().startswith(("step ", "halolab: warning"))
    job.send_signal(signal.SIGUSR1)
    halolab.finish(job, code=None)
    report = json.loads((halolab.folder / "report.json").read_text())
    assert (report["status"], report["checkpoint"]) == ("interrupted", None)
    assert 0 < report["iterations"] < 10**12


@pytest.mark.parametrize("command", ["run", "compare"])
def test_the_memory_guard_counts_the_copies_of_an_imposed_eager_limit(halolab, command):
    def gibibytes(*flags):
        message = halolab.refused(command, halolab.write(COAST), *flags, ranks=2, settings={
            "grid.cells": [4, 2**29], "decomposition.tiles": "2x1", "workload.active": 1,
            "workload.fields": "{ all = { count = 128, levels = 8 } }"})
        return float(re.search(r"needs about (\S+) GiB", message)[1])

    # Each of the two ranks keeps two copies of its one message, which has 2^30 cells of 8 KiB.
    usual = gibibytes()
    assert gibibytes("--eager-limit", "8TiB") - usual == pytest.approx(4 * 8192, abs=1)
    assert gibibytes("--eager-limit", 2**43 - 1) == pytest.approx(usual, abs=1)


@pytest.mark.parametrize("settings, words", [
    ({"workload.radius": 33}, "workload.radius: must be a whole number from 1 to 32"),
    ({"workload.stencil": "stra"}, 'did you mean "star"'),
    ({"workload.fields.more.count": 997}, "at most 1000 fields"),
    ({"workload.fields.tracers.type": "float16"}, "workload.fields.tracers.type"),
    ({"workload.seconds_per_cell": -1}, "seconds from 0 to 1"),
    ({"workload.active": "x > 9"}, "workload.active: is 0 in every cell"),
    ({"workload.active": "log(x - 1)"}, "workload.active: is NaN in"),
    ({"decomposition.halo": 3}, "must be a multiple of workload.radius, which is 2"),
    ({"decomposition.halo": [0, 2], "decomposition.tiles": "2x1"}, "a halo of 0 along x"),
    ({"decomposition.x_cells": [1, 23]}, "1 cell(s) along x is narrower than the 2"),
    ({"decomposition.tiles": "3x2"}, "since they need 4 to 6; these would: "),
    ({"workload.radius": 13}, "with at least 13x13 in a tile for its halo; use 1"),
    ({"grid.cells": [100_000, 100_000]}, "can vary over at most 4000000000 cells"),
    ({"grid.cells": [20_000, 20_000], "workload.active": 1, "workload.fields.height.levels": 1000},
     "GiB of memory"),
])
def test_bad_input_gets_one_message(halolab, settings, words):
    assert words in halolab.refused("run", halolab.write(COAST), ranks=2, settings=settings)
