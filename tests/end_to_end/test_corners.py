"""exchange.corners, through run, compare and plan."""

import tomllib

import pytest

PERIODIC = """
grid.cells = [48, 40]
equation = { source = "sin(7*x) + y", reaction = 3 }
decomposition.halo = 2
solver.method = "multigrid"
output.file = ""

[boundary]
left.type = "periodic"
right.type = "periodic"
bottom.type = "periodic"
top.type = "periodic"
"""


@pytest.fixture
def case(halolab):
    return halolab.write(PERIODIC)


@pytest.mark.parametrize("tiles, ranks, asked, mode, used, messages, cells", [
    ("2x2", 4, "messages", "nonblocking", "messages", 8, 2 * (40 + 48) + 4 * 4),
    ("2x2", 4, "phases", "overlap", "phases", 4, 2 * (40 + 56)),
    ("2x2", 4, "auto", "nonblocking", "messages", 8, 2 * (40 + 48) + 4 * 4),
    ("1x2", 2, "auto", "shared", "phases", 2, 2 * 104),
    ("2x1", 2, "auto", "overlap", "phases", 2, 2 * 80),
    ("1x2", 2, "auto", "blocking", "messages", 6, 2 * 96 + 4 * 4)])
def test_run_and_plan_have_the_messages_of_a_count_by_hand(halolab, case, tiles, ranks, asked, mode,
                                                           used, messages, cells):
    settings = {"decomposition.tiles": tiles, "exchange.corners": asked, "exchange.mode": mode}
    run = halolab.report("run", case, ranks=ranks, settings=settings)
    assert (run["corners"], run["exchange_bytes"]) == (used, ranks * 8 * cells)
    assert run["checksum"] == halolab.report("run", case)["checksum"]
    plan = halolab.report("plan", case, "--ranks", ranks, settings=settings)
    assert plan["phases"] == (used == "phases")
    assert plan["messages"]["count"] == ranks * messages
    assert plan["messages"]["bytes"] == run["exchange_bytes"]


def test_compare_has_a_row_for_each_way_and_recommends_one(halolab, case):
    result = halolab("compare", case, "--corners", "all", "--modes", "sendrecv,shared",
                     "--iterations", 2, "--repeats", 1, "--json", "-", ranks=2)
    rows = result.report["results"]
    assert sorted((row["mode"], row["corners"]) for row in rows) == [
        (mode, corners) for mode in ("sendrecv", "shared") for corners in ("messages", "phases")]
    assert result.report["same_bits"]
    text = halolab("compare", case, "--corners", "phases", "--modes", "shared", "--iterations", 2,
                   "--repeats", 1, ranks=2).out
    advice = text[text.index("[exchange]"):].split("\n\n")[0]
    assert tomllib.loads(advice)["exchange"]["corners"] == "phases"


def test_a_deadlock_names_its_phase_and_plan_predicts_it(halolab, case):
    settings = {"grid.cells": "[32768,8]", "decomposition.tiles": "2x2",
                "exchange.mode": "blocking", "exchange.corners": "phases",
                "exchange.deadlock_after": 0.2}
    result = halolab("run", case, "--json", "report.json", ranks=4, settings=settings, code=4)
    assert "Deadlock in mode blocking, in the phase for bottom and top" in result.out
    row_bytes = 8 * 2 * (16384 + 4)
    assert str(row_bytes) in result.out
    plan = halolab.report("plan", case, "--ranks", 4, settings=settings)
    cycle = next(row for row in plan["modes"] if row["mode"] == "blocking")["deadlock"]["cycle"]
    assert [wait["bytes"] for wait in cycle] == [row_bytes] * 2


@pytest.mark.parametrize("command", [["run"], ["compare"], ["plan", "--ranks", 2]])
def test_a_solve_refuses_a_halo_for_each_direction(halolab, case, command):
    message = halolab.refused(*command, case, ranks=1 if "plan" in command else 2,
                              settings={"decomposition.halo": "[2,0]"})
    assert "decomposition.halo: a solve takes one width" in message


def test_a_misspelt_way_is_refused(halolab, case):
    assert 'did you mean "phases"' in halolab.refused("run", case,
                                                      settings={"exchange.corners": "phase"})
    assert 'did you mean "messages"' in halolab.refused("compare", case, "--corners", "mesages")
