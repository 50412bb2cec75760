"""`halolab plan` on a direct solve, against counts by hand, and against real runs."""

import h5py
import numpy as np
import pytest
from faults import sent_in_run

pytestmark = pytest.mark.side_by_side

CASE = """
grid.cells = [96, 200]
equation.source = "1 + x*y"
output.file = ""
"""
R_Z = {"grid.geometry": "axisymmetric", "grid.cells": "[170,64]"}
RING = {"boundary.bottom.type": "periodic", "boundary.top.type": "periodic"}
DIRECT = {"solver.method": "direct"}
LARGE = {"grid.cells": "[4096,4096]"}


@pytest.fixture
def case(halolab):
    return halolab.write(CASE)


def plan_for(halolab, case, ranks, *flags, **settings):
    return halolab.report("plan", case, "--ranks", ranks, *flags, settings=settings)


def iteration_of(plan):
    return next(row for row in plan["modes"] if row["mode"] == plan["mode"])["iteration_seconds"]


@pytest.mark.parametrize("ranks, settings", [
    (5, {}),
    (3, R_Z),
    (3, {**RING, "decomposition.tiles": "columns"}),
    (4, {**R_Z, "decomposition.tiles": "2x2"}),
    (6, {"decomposition.x_cells": "[80,16]", "decomposition.y_cells": "[3,160,37]"}),
    (6, {"grid.cells": "[40,70]"}),  # three blocks
])
def test_the_messages_are_those_of_a_run(halolab, case, ranks, settings):
    """A run without an iteration sends all the others."""
    settings = {**settings, **DIRECT, "solver.tolerance": 0}
    before, after = (sent_in_run(halolab, case, ranks, {**settings, "solver.max_iterations": count})
                     for count in (0, 1))
    sizes = [size for _, _, size in (after - before).elements()]
    plan = plan_for(halolab, case, ranks, **settings)
    kinds = plan["messages"], plan["slabs"]["transposes"], plan["slabs"]["tree"]
    assert sum(kind["count"] for kind in kinds) == len(sizes)
    assert sum(kind["bytes"] for kind in kinds) == sum(sizes)


def test_automatic_tiles_are_slabs_and_columns_are_transposed(halolab, case):
    slabs = plan_for(halolab, case, 4, **LARGE)
    columns = plan_for(halolab, case, 4, **LARGE, **{"decomposition.tiles": "columns"})
    assert (slabs["method"], slabs["tiles"]) == ("direct", [1, 4])
    assert slabs["slabs"]["transposes"] == {"count": 0, "bytes": 0}
    # Three quarters of each of the 128 blocks go there and back.
    assert columns["slabs"]["transposes"] == {"count": 2 * 3 * 128, "bytes": 2 * 6 * 4096**2}
    assert slabs["slabs"]["tree"] == columns["slabs"]["tree"]
    assert iteration_of(columns)["exchange"] > 10 * iteration_of(slabs)["exchange"]


def test_a_transpose_between_nodes_shares_their_cards(halolab, case):
    plan = plan_for(halolab, case, 8, "--ranks-per-node", 4, "--latency", 0, "--bandwidth", 1e6,
                    **LARGE, **{"decomposition.tiles": "columns"})
    # A quarter of the cells enter each node, on the way there and on the way back.
    assert iteration_of(plan)["exchange"] == pytest.approx(2 * 2 * 4096**2 / 1e6, rel=0.05)


def test_ranks_beyond_the_blocks_idle(halolab, case):
    half, full, crowded = (plan_for(halolab, case, ranks, **LARGE) for ranks in (64, 128, 512))
    assert [plan["slabs"]["busy_ranks"] for plan in (half, full, crowded)] == [64, 128, 128]
    assert [plan["slabs"]["most_lines"] for plan in (half, full, crowded)] == [64, 32, 32]
    computing = [iteration_of(plan)["compute"] for plan in (half, full, crowded)]
    assert computing[:2] == pytest.approx([2 * computing[2], computing[2]], rel=0.15)
    assert "384 of the ranks none" in halolab("plan", case, "--ranks", 512, settings=LARGE).out


@pytest.mark.parametrize("k, rows, rival", [(1, 16384, "multigrid"), ("1 + y", 128, "cg")])
def test_the_iterative_method_wins_only_once_ranks_idle(halolab, case, k, rows, rival):
    settings = {"grid.cells": f"[65536,{rows}]", "grid.y": f"[0,{rows / 65536}]",
                "equation.coefficient": k}
    counts = [2**power for power in range(14)]
    found = plan_for(halolab, case, ",".join(map(str, counts)), **settings)["rival"]
    assert [solve["ranks"] for solve in found["solves"]] == counts
    wins = [solve["ranks"] for solve in found["solves"]
            if solve["rival_seconds"] < solve["seconds"]]
    assert (found["method"], found["from_ranks"]) == (rival, wins[0])
    assert wins[0] > rows // 32
    for ranks in "2", "2,4":
        text = halolab("plan", case, "--ranks", ranks, settings=settings).out
        assert f"better choice at about {wins[0]} ranks: --set solver.method={rival}" in text


def test_tiles_for_one_count_do_not_hide_the_rival(halolab, case):
    given = plan_for(halolab, case, 4, **LARGE, **{"decomposition.tiles": "1x4"})
    automatic = plan_for(halolab, case, 4, **LARGE)
    assert given["rival"]["from_ranks"] == automatic["rival"]["from_ranks"] > 4


def test_an_iterative_method_has_neither_slabs_nor_a_rival(halolab, case):
    plan = plan_for(halolab, case, 2, **{"solver.method": "multigrid"})
    assert (plan["slabs"], plan["rival"], plan["assumption"]) == (None, None, None)


@pytest.mark.parametrize("settings", [
    {"regions.wire.where": "x < 0.1"},
    {"boundary.top.parts.vent.where": "x < 0.5"},
    {"boundary.top": '{type="robin",alpha=1}', "boundary.left": '{type="robin",alpha="2+0*y"}'},
    {"boundary.top": '{type="robin",alpha="1+x"}'},
    {"equation.coefficient": "abs(x - 0.3) + abs(y - 0.6) < 0.1 ? 9 : 1"},
    {"equation.coefficient": "1 + x", "equation.reaction": "y"},
    {"equation.coefficient": "abs(y - 0.5) < 0.003 ? 0 : 1"},
    {**R_Z, "equation.coefficient_y": "1 + y"},
], ids=str)
def test_what_is_not_separable_is_refused_or_iterated_as_in_a_run(halolab, case, settings):
    refusals = [halolab.refused(*command, settings={**settings, **DIRECT})
                for command in (["run", case], ["plan", case, "--ranks", 2])]
    assert refusals[0] == refusals[1] and "separable" in refusals[0]
    run = halolab.report("run", case, ranks=2, settings=settings)
    plan = plan_for(halolab, case, 2, **settings)
    for key in "method", "tiles", "halo":
        assert plan[key] == run[key]
    assert plan["assumption"] is None


def test_where_only_data_can_tell_it_says_what_it_assumes(halolab, case):
    with h5py.File(halolab.folder / "k.h5", "w") as file:
        file["k"] = np.ones((64, 170))
    settings = {**R_Z, "equation.coefficient": '{file="k.h5",dataset="k"}'}
    automatic = plan_for(halolab, case, 2, **settings)
    assert automatic["method"] == "cg" and "assumes that it is not" in automatic["assumption"]
    assert automatic["assumption"] in halolab("plan", case, "--ranks", "2,4", settings=settings).out
    asked = plan_for(halolab, case, 2, **settings, **DIRECT)
    assert asked["slabs"]["along"] == "y" and "refused" in asked["assumption"]
