"""`halolab plan` on a workload, against counts by hand, and against what PMPI sees of a run."""

import re
from collections import Counter

import pytest
from faults import sent_in_run

pytestmark = pytest.mark.side_by_side

# A cell has 3 * 5 * 4 + 2 * 8 + 4 = 80 bytes.
FIELDS = """
grid = { cells = [37, 26], x = [0, 37], y = [0, 26] }

[workload]
steps = 6

[workload.fields]
tracers = { count = 3, levels = 5, type = "float32" }
flow = { count = 2, type = "float64" }
ice = { type = "float32" }

[exchange.modes]
careless.steps = ["send all", "recv all"]
sideways.steps = ["irecv left right", "irecv bottom top", "send left right bottom top", "waitall"]
"""
JACOBI = """
grid.cells = [37, 26]
equation = { source = 1, reaction = 1 }
solver = { method = "jacobi", tolerance = 0 }
output.file = ""
"""
RING = {"boundary.left.type": "periodic", "boundary.right.type": "periodic"}
TORUS = {**RING, "boundary.bottom.type": "periodic", "boundary.top.type": "periodic"}
BOX = {"workload.stencil": "box"}
PHASES = {"exchange.corners": "phases"}
# Of 3x2 tiles, this leaves the two outer ones below and the two left ones above.
LAND = {"workload.active": "y < 13 ? x < 13 || x > 25 : x < 25", "decomposition.tiles": "3x2"}


@pytest.fixture
def case(halolab):
    return halolab.write(FIELDS)


def row_of(plan, mode):
    return next(row for row in plan["modes"] if row["mode"] == mode)


def assert_planned(halolab, case, ranks, settings, sent, exchanges):
    plan = halolab.report("plan", case, "--ranks", ranks, "--ranks-per-node", 2, settings=settings)
    assert all(count % exchanges == 0 for count in sent.values())
    messages = [kind for kind, count in sent.items() for _ in range(count // exchanges)]
    sizes = [size for _, _, size in messages]
    assert plan["messages"] == {
        "count": len(sizes), "bytes": sum(sizes), "smallest": min(sizes), "largest": max(sizes),
        "most_of_a_rank": max(Counter(rank for rank, _, _ in messages).values())}
    between = [size for rank, peer, size in messages if rank // 2 != peer // 2]
    assert plan["nodes"]["off_node_messages"] == len(between)
    assert plan["nodes"]["off_node_bytes"] == sum(between)


@pytest.mark.parametrize("ranks, exchanges, settings", [
    (4, 6, {"workload.radius": 3}),
    (2, 6, {**TORUS, "exchange.mode": "sendrecv", "exchange.wait": "block"}),
    (4, 6, {**BOX, **RING, "exchange.mode": "persistent"}),
    (4, 6, {**BOX, **PHASES, "workload.radius": 2, "exchange.mode": "even-odd"}),
    (3, 2, {**TORUS, "workload.radius": 2, "decomposition.halo": 6, "exchange.mode": "overlap"}),
    (4, 3, {**RING, "decomposition.halo": "[4, 2]", "exchange.mode": "careless"}),
    (4, 3, {**PHASES, "decomposition.halo": "[2, 3]"}),
    (3, 3, {**RING, "decomposition.halo": "[2, 0]"}),
    (4, 6, {**LAND, **RING}),
    (4, 6, {**LAND, **BOX}),
    (4, 6, {**LAND, **BOX, **RING, "exchange.mode": "sideways"}),
    (4, 2, {**LAND, **TORUS, **PHASES, "decomposition.halo": 3}),
])
def test_messages_are_those_that_a_workload_sends(halolab, case, ranks, exchanges, settings):
    sent = sent_in_run(halolab, case, ranks, settings)
    assert_planned(halolab, case, ranks, settings, sent, exchanges)


@pytest.mark.parametrize("halo, settings", [
    (1, {"exchange.packing": "datatype"}), (4, RING), (4, PHASES)])
def test_messages_are_those_that_jacobi_sends(halolab, halo, settings):
    """The runs differ by 16 sweeps and a check of the residual, which exchanges once more."""
    case = halolab.write(JACOBI)
    settings = {**settings, "decomposition.halo": halo, "solver.check_every": 16}
    short, long = (sent_in_run(halolab, case, 4, {**settings, "solver.max_iterations": sweeps})
                   for sweeps in (16, 32))
    assert_planned(halolab, case, 4, settings, long - short, 16 // halo + 1)


def test_dropped_tiles_are_shown_and_left_out_of_the_counts(halolab, case):
    plan = halolab.report("plan", case, "--ranks", 4, settings=LAND)
    assert (plan["ranks"], plan["tiles"], plan["dropped_tiles"]) == (4, [3, 2], [[1, 0], [2, 1]])
    assert (plan["x_cells"], plan["y_cells"]) == ([13, 12, 12], [13, 13])
    assert plan["imbalance"] == pytest.approx(13 / 12.5)
    assert (plan["messages"]["count"], plan["messages"]["bytes"]) == (4, 4 * 13 * 80)
    text = halolab("plan", case, "--ranks", 4, settings=LAND).out
    assert text.index("|   2 |   3 |   . |") < text.index("|   0 |   . |   1 |")
    assert "2 dropped" in text and "with the same tiles dropped" in text


def test_every_tiling_that_is_listed_fits(halolab):
    ocean = halolab.inputs / "ocean.toml"
    tilings = halolab.report("plan", ocean, "--ranks", 96)["tilings"]
    assert any(row["dropped"] for row in tilings)
    for row in tilings:
        tiles = {"decomposition.tiles": "{}x{}".format(*row["tiles"])}
        plan = halolab.report("plan", ocean, "--ranks", 96, settings=tiles)
        assert len(plan["dropped_tiles"]) == row["dropped"]
    message = halolab.refused("plan", ocean, "--ranks", 96, settings={"decomposition.tiles": "3x3"})
    assert "{}x{} ({} dropped)".format(*tilings[0]["tiles"], tilings[0]["dropped"]) in message


@pytest.mark.parametrize("active, ranks, counts", [
    (1, 93, [88, 96]), (1, 1000, [96]), ("x > y", 1000, [96])])
def test_ranks_that_fit_no_tiles_are_told_counts_that_do(halolab, case, ranks, counts, active):
    """There is room for 12x8 tiles of 3x3 cells."""
    settings = {"workload.radius": 3, "workload.active": active}
    message = halolab.refused("plan", case, "--ranks", ranks, settings=settings)
    assert message.rstrip().endswith("; use " + " or ".join(map(str, counts)))
    for count in counts:
        assert halolab.report("plan", case, "--ranks", count, settings=settings)["ranks"] == count


def test_the_network_counts_where_the_middle_of_the_grid_is_land(halolab, case):
    plan = halolab.report(
        "plan", case, "--ranks", 4 * 63, "--ranks-per-node", 100, "--latency", 1e-3,
        "--bandwidth", 1e12, settings={
            "grid": "{ cells = [128, 128], x = [0, 64], y = [0, 64] }",
            "workload.active": "min(x, y) < 1 || max(x, y) > 63", "decomposition.tiles": "64x64"})
    assert len(plan["dropped_tiles"]) == 62 * 62
    assert row_of(plan, "nonblocking")["iteration_seconds"]["exchange"] == pytest.approx(1e-3, 0.1)


def test_time_and_memory_follow_the_workload(halolab, case):
    def plan(**keys):
        return halolab.report("plan", case, "--ranks", 2, settings={
            "grid.cells": "[400, 200]",
            **{f"workload.{key.replace('__', '.')}": value for key, value in keys.items()}})

    def seconds(report):
        return row_of(report, "nonblocking")["iteration_seconds"]

    light, heavy = plan(), plan(fields__tracers__levels=65)  # 800 bytes a cell
    assert 1 <= heavy["memory"]["rank_0"] / (2 * 800 * 200 * 200) < 1.3  # old and new values
    assert seconds(heavy)["exchange"] > 4 * seconds(light)["exchange"]
    assert seconds(heavy)["compute"] > 5 * seconds(light)["compute"]
    assert seconds(plan(seconds_per_cell=1e-5))["compute"] == pytest.approx(1e-5 * 200 * 200)
    assert seconds(light)["reduce"] == 0
    often, seldom = (seconds(plan(reduce_every=steps))["reduce"] for steps in (1, 4))
    assert often == 4 * seldom > 0


def test_only_the_active_cells_of_the_busiest_tile_take_time(halolab, case):
    plan = halolab.report("plan", case, "--ranks", 2, settings={
        "workload.seconds_per_cell": 1e-3, "workload.active": "y < (x < 19 ? 5 : 2)",
        "decomposition.tiles": "2x1"})
    compute = row_of(plan, "nonblocking")["iteration_seconds"]["compute"]
    assert compute == pytest.approx(1e-3 * 19 * 5)


def test_a_huge_mask_is_not_read_in_silence(halolab, case):
    job = halolab.start("plan", case, "--ranks", 4, settings={
        "grid.cells": [60_000, 60_000], "workload.active": "sin(sin(sin(x + y))) > 0"})
    assert re.fullmatch(r"Finding the active cells: \d+% of the 60000x60000 are read\n",
                        job.stderr.readline())


def test_the_inputs_own_modes_follow_the_twelve(halolab, case):
    plan = halolab.report("plan", case, "--ranks", 4)
    assert list(plan["verdicts"].items())[12:] == [("careless", "unsafe"), ("sideways", "safe")]
    # 102 cells of 80 bytes fit in 8,192.
    assert row_of(plan, "careless")["hangs_from"] == {
        "always": False, "needs_both": False, "nx": 2 * 102 + 1, "ny": 2 * 102 + 1}


@pytest.mark.parametrize("mode, limit, words", [
    ("sideways", 0, "is safe at any size"),
    ("chain", 0, "can deadlock on others"),
    ("careless", 8192, "completes only because MPI buffers"),
    ("careless", 1000, "will deadlock"),
])
def test_the_text_says_what_becomes_of_the_inputs_mode(halolab, case, mode, limit, words):
    text = halolab("plan", case, "--ranks", 4, "--eager-limit", limit,
                   settings={"exchange.mode": mode}).out
    assert words in next(line for line in text.splitlines() if f"input's mode, {mode}," in line)


@pytest.mark.parametrize("ranks", ["4", "2,4"])
def test_the_text_speaks_of_steps(halolab, case, ranks):
    text = halolab("plan", case, "--ranks", ranks).out
    assert " step " in text and "iteration" not in text.replace(str(case), "")


def test_a_halo_is_a_pair_where_its_widths_differ(halolab, case):
    plan = halolab.report("plan", case, "--ranks", 3, settings={"decomposition.halo": "[2, 0]"})
    assert (plan["tiles"], plan["halo"]) == ([3, 1], [2, 0])
    assert row_of(plan, "blocking")["halo"] == [2, 0] and plan["best"]["halo"][1] == 0
    assert row_of(plan, "blocking")["hangs_from"]["nx"] is None
