"""Patterns written in an input, and an imposed eager limit."""

import json
import random
import re
import tomllib

import pytest

QUICK = {"exchange.deadlock_after": 0.05}
TORUS = {f"boundary.{side}.type": "periodic" for side in ("left", "right", "bottom", "top")}
OPPOSITE = {"left": "right", "right": "left", "bottom": "top", "top": "bottom",
            "corners": "corners"}
EDGES = "left right bottom top"


@pytest.fixture
def case(halolab):
    return halolab.inputs / "deadlock.toml"


def with_modes(**patterns):
    return {f"exchange.modes.{name}.steps": json.dumps(steps) for name, steps in patterns.items()}


def random_steps(choices):
    steps = []
    for side in list(OPPOSITE)[:choices.choice([4, 5])]:
        send = f"{choices.choice(['send', 'send', 'isend', 'issend'])} {side}"
        receive = f"{choices.choice(['recv', 'irecv'])} {OPPOSITE[side]}"
        steps += choices.choice([[f"sendrecv {side} {OPPOSITE[side]}"], [send, receive],
                                 [f"even: {send}", receive, f"odd: {send}"]])
    for step in choices.sample(["compute", "waitall", "compute"], 2):
        steps.insert(choices.randrange(len(steps)), step)
    return [*steps, "waitall"]


def test_plan_and_compare_agree_on_random_patterns(halolab, case):
    choices = random.Random(1)
    patterns = {f"P{n}": random_steps(choices) for n in range(12)}
    settings = {**QUICK, **TORUS, **with_modes(**patterns), "grid.cells": "[30,40]",
                "decomposition.tiles": "3x2"}
    limit = ["--eager-limit", 100]  # rows are below it, and columns above
    plan = halolab.report("plan", case, "--ranks", 6, *limit, settings=settings)
    hangs = {row["mode"]: row["verdict"] == "deadlock" for row in plan["modes"]
             if row["mode"] in patterns}
    assert set(hangs.values()) == {True, False}
    report = halolab.report("compare", case, "--modes", ",".join(patterns).lower(), *limit,
                            "--repeats", 1, "--iterations", 3, ranks=6, settings=settings)
    assert {row["mode"]: row["status"] == "deadlock" for row in report["results"]} == hangs
    assert report["same_bits"] and report["eager_limit"] == 100


@pytest.mark.parametrize("method, k", [("multigrid", 1), ("cg", "1+x")])
def test_a_pattern_gives_multigrid_the_same_bits(halolab, case, method, k):
    settings = {"equation.coefficient": k, "grid.cells": "[64,48]", "solver.method": method,
                "solver.tolerance": 1e-8, "decomposition.tiles": "2x2",
                "decomposition.halo": "auto"}
    usual = halolab.report("run", case, settings={**settings, "decomposition.tiles": "auto"})
    steps = [f"send {EDGES}", "compute", f"recv {EDGES}"]
    settings |= {**with_modes(mine=steps), "exchange.mode": "mine"}
    report = halolab.report("run", case, "--eager-limit", "1MiB", ranks=4, settings=settings)
    assert (report["mode"], report["checksum"]) == ("mine", usual["checksum"])
    assert usual["eager_limit"] is None


@pytest.mark.parametrize("wait", ["poll", "block"])
def test_a_limit_far_above_mpis_own_completes_up_to_the_byte(halolab, case, wait):
    settings = {"grid.cells": "[131072,4]", "solver.max_iterations": 5, "exchange.wait": wait}
    result = halolab("run", case, "--eager-limit", "1MiB", ranks=2, settings=settings)
    assert "imposed: standard sends of up to 1048576 bytes" in result.out
    result = halolab("run", case, "--eager-limit", 2**20 - 1, ranks=2, code=4,
                     settings={**settings, "exchange.deadlock_after": 0.3})
    assert "MPI_Send" in result.err
    assert "eager limit of 1048575 bytes is imposed" in result.out + result.err


def test_a_cycle_of_receives_is_not_blamed_on_buffering(halolab, case):
    settings = {**QUICK, **with_modes(mine=["irecv all", "waitall", "send all"]),
                "exchange.mode": "mine"}
    out = halolab("run", case, ranks=2, code=4, settings=settings).out
    assert "Deadlock in mode mine" in out and "MPI_Waitall (receive)" in out
    assert "hangs at any size" in out and "eager" not in out


def test_the_watchdog_guards_a_phase_that_starts_during_the_overlap(halolab, case):
    steps = ["irecv left right", "isend left right", "compute", "waitall", "ssend bottom top",
             "recv bottom top"]
    settings = {**with_modes(mine=steps), "exchange.mode": "mine", "exchange.wait": "block",
                "exchange.corners": "phases", "exchange.deadlock_after": 0.5,
                "decomposition.tiles": "2x2", "grid.cells": "[1024,1024]"}
    assert "stuck in MPI_Ssend" in halolab("run", case, ranks=4, code=4, settings=settings).err


def test_compare_recommends_and_traces_a_pattern_by_its_name(halolab, case):
    settings = with_modes(Mine=[f"isend {EDGES}", f"recv {EDGES}", "waitall"])
    out = halolab("compare", case, "--modes", "mine", "--corners", "all", "--repeats", 1,
                  "--iterations", 3, "--trace", "trace.json", ranks=2, settings=settings).out
    advice = tomllib.loads(out[out.index("[exchange]"):].split("\n\n")[0])["exchange"]
    assert advice["mode"] == "Mine"
    assert '"Mine 1x2' in (halolab.folder / "trace.json").read_text()
    advised = {f"exchange.{key}": value for key, value in advice.items()}
    assert halolab.report("run", case, ranks=2, settings={**settings, **advised})["mode"] == "Mine"


def test_a_bad_pattern_is_one_message_on_any_ranks(halolab, case):
    settings = with_modes(mine=["isend all", "recv all"])
    message = halolab.refused("run", case, ranks=3, settings=settings)
    assert 'step 1, "isend all": its send to left is pending' in message


def test_the_example_does_what_its_comment_says(halolab):
    example = halolab.inputs / "own_pattern.toml"

    def verdict(file, ranks, **settings):
        plan = halolab.report("plan", file, "--ranks", ranks,
                              settings={"grid.cells": "[8192,4096]", **settings})
        return next(row["verdict"] for row in plan["modes"] if row["mode"] == "red-black")

    assert halolab.report("run", example, ranks=4)["status"] == "completed"
    assert verdict(example, 2048) == "deadlock"
    halolab("run", example, "--eager-limit", "1KiB", ranks=4, code=4, settings=QUICK)
    repaired = halolab.write(example.read_text().replace("recv left right", "recv right left")
                             .replace("recv bottom top", "recv top bottom"))
    assert verdict(repaired, 2048) == "safe"
    assert verdict(repaired, 1440, **{"decomposition.tiles": "45x32"}) == "deadlock"


def test_a_pattern_that_is_safe_only_on_these_tiles_is_marked(halolab, case):
    """An even ring of tiles pairs them off, but an odd one does not."""
    steps = [f"{parity}: {call} {sides}" for one, other in [("left", "right"), ("bottom", "top")]
             for parity, call, sides in [("even", "send", f"{one} {other}"),
                                         ("odd", "recv", f"{other} {one}"),
                                         ("odd", "send", f"{one} {other}"),
                                         ("even", "recv", f"{other} {one}")]]
    settings = {**TORUS, **with_modes(pairs=steps), "exchange.mode": "nonblocking"}
    plan = halolab("plan", case, "--ranks", 2, settings=settings).out
    assert re.search("pairs +safe here", plan) and "safe here: can deadlock on other" in plan
    compared = halolab("compare", case, "--modes", "pairs,sendrecv", "--repeats", 1, ranks=2,
                       settings=settings).out
    assert re.search("pairs .* ok here", compared) and "ok here: can deadlock" in compared
