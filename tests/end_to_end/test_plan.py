"""`halolab plan`, against hand counts and against real runs."""

import json

import pytest

RING = {"boundary.bottom.type": "periodic", "boundary.top.type": "periodic"}


@pytest.fixture
def case(halolab):
    return halolab.inputs / "deadlock.toml"


def by_mode(plan, key):
    return {row["mode"]: row[key] for row in plan["modes"]}


def test_tiles_and_messages_are_counted(halolab, case):
    settings = {"grid.cells": "[100,41]", "decomposition.tiles": "2x2"}
    plan = halolab.report("plan", case, "--ranks", 4, settings=settings)
    assert (plan["cells"], plan["tiles"], plan["largest_tile"]) == ([100, 41], [2, 2], [50, 21])
    assert plan["imbalance"] == pytest.approx(21 / 20.5)
    assert plan["messages"] == {"count": 8, "bytes": 8 * 2 * (100 + 41), "most_of_a_rank": 2,
                                "smallest": 8 * 20, "largest": 8 * 50}
    assert plan["best_tiles"][0] == {"tiles": [4, 1], "cells_sent": 6 * 41}
    assert plan["memory"]["other_ranks"] > 3 * 8 * 50 * 20


def test_the_text_has_a_map_and_names_its_assumption(halolab, case):
    text = halolab("plan", case, "--ranks", 4, settings={"decomposition.tiles": "2x2"}).out
    assert text.index("|   2 |   3 |") < text.index("|   0 |   1 |")
    assert "8192 bytes, assumed" in text and "nx >= 2049 or ny >= 2049" in text


def test_the_eager_limit_decides_the_verdict(halolab, case):
    def verdict(limit):
        plan = halolab.report("plan", case, "--ranks", 2, "--eager-limit", limit)
        return plan["verdicts"]["blocking"]

    assert verdict(0) == verdict(2047) == "deadlock"
    assert verdict(2048) == verdict("2KiB") == "unsafe"


def test_only_the_chain_grows_with_the_ranks(halolab, case):
    settings = {"grid.cells": "[8192,8192]"}
    for ranks in (8, 4096):
        plan = halolab.report("plan", case, "--ranks", ranks, settings=settings)
        chains = by_mode(plan, "longest_chain")
        assert (chains["chain"], chains["nonblocking"]) == (2 * (ranks - 1), 1)


def test_times_are_modelled_from_figures_or_a_benchmark(halolab, case):
    figures = {"benchmark": "exchange", "eager_limit": 100, "latency": 1e-6, "bandwidth": 1e9}
    bench = halolab.write(json.dumps(figures), "bench.json")
    by_hand = ["--latency", 1e-6, "--bandwidth", 1e9, "--eager-limit", 100]
    for flags in (["--bench", bench], by_hand):
        plan = halolab.report("plan", case, "--ranks", 2, *flags)
        assert plan["verdicts"]["blocking"] == "deadlock"
        assert by_mode(plan, "model_seconds")["nonblocking"] == pytest.approx(1e-6 + 2048e-9)
    text = halolab("plan", case, "--ranks", 2, "--bench", bench).out
    assert "not a measurement" in text and "1 us latency and 1 GB/s, measured in" in text


def test_a_slow_network_makes_the_wide_halo_best_and_every_mode_is_timed_alike(halolab, case):
    plan = halolab.report("plan", halolab.inputs / "benchmark.toml", "--ranks", 16,
                          "--latency", 1e-3, "--bandwidth", 1e12,
                          settings={"solver.method": "jacobi"})
    halos, times = by_mode(plan, "halo"), by_mode(plan, "iteration_seconds")
    assert (halos["blocking"], halos["nonblocking"]) == (1, 16) and times["ssend"] is None
    for mode in "blocking", "nonblocking":
        assert times[mode]["exchange"] == pytest.approx(1e-3 / halos[mode], rel=0.3)
        assert times[mode]["reduce"] > 0
    assert plan["best"]["halo"] >= 16
    assert plan["best"]["iteration_seconds"]["total"] <= times["nonblocking"]["total"]


def exchanging(halolab, *flags, **settings):
    plan = halolab.report("plan", halolab.inputs / "benchmark.toml", *flags, settings={
        "solver.method": "jacobi",
        **{f"decomposition.{key}": value for key, value in {"halo": 1, **settings}.items()}})
    return {mode: time and time["exchange"]
            for mode, time in by_mode(plan, "iteration_seconds").items()}


@pytest.mark.parametrize("tiles", ["rows", "columns"])
@pytest.mark.parametrize("ranks_a_node", [4, 32, 100])
def test_the_network_counts_however_far_the_first_node_reaches(halolab, tiles, ranks_a_node):
    seconds = exchanging(halolab, "--ranks", 128, "--ranks-per-node", ranks_a_node,
                         "--latency", 1e-3, "--bandwidth", 1e12, tiles=tiles)
    assert seconds["nonblocking"] == pytest.approx(1e-3, rel=0.1)


def test_the_ranks_of_a_node_share_its_card(halolab):
    # Tiles have edges of 256 bytes. A node has two rows of 32 of them, or a block of 8 by 8.
    for placement, edges in {"rows": 64, "nodes": 32}.items():
        seconds = exchanging(halolab, "--ranks", 1024, "--ranks-per-node", 64, "--latency", 1e-9,
                             "--bandwidth", 1e6, tiles="32x32", placement=placement)
        assert seconds["nonblocking"] == pytest.approx(edges * 256 / 1e6, rel=0.05)


def test_shared_gains_only_within_a_node(halolab):
    together, apart = (exchanging(halolab, "--ranks", 16, "--ranks-per-node", each, tiles="rows")
                       for each in (16, 1))
    assert together["shared"] < together["nonblocking"] and apart["shared"] == apart["nonblocking"]


def test_compact_nodes_send_less_between_them(halolab, case):
    def nodes(placement):
        return halolab.report("plan", case, "--ranks", 64, "--ranks-per-node", 16, settings={
            "decomposition.tiles": "16x4", "grid.cells": "[256,64]",
            "decomposition.placement": placement})["nodes"]

    # Tiles are 16 cells square. The three cuts between nodes are 16 tiles long, or 4.
    assert nodes("rows") == {"count": 4, "off_node_messages": 96, "off_node_bytes": 96 * 128}
    assert nodes("nodes") == {"count": 4, "off_node_messages": 24, "off_node_bytes": 24 * 128}


def test_a_quick_benchmark_of_one_node_is_not_applied_in_silence(halolab, case):
    halolab("bench", "exchange", "--quick", "--repeats", 1, "--json", "bench.json", ranks=2)
    warnings = halolab("plan", case, "--ranks", 64, "--bench", "bench.json").err
    assert "--quick" in warnings and "2 ranks on one node" in warnings


def test_a_leading_zero_does_not_make_a_number_octal(halolab, case):
    assert halolab.report("plan", case, "--ranks", "016")["ranks"] == 16


@pytest.mark.parametrize("flags, cause", [
    (["--ranks", "1e2"], "in digits"),
    (["--ranks", 0], "--ranks"),
    (["--ranks", 2**30], "--ranks"),
    (["--ranks", 257], "257"),
    (["--ranks", 2, "--eager-limit", -1], "--eager-limit"),
    (["--ranks", 2, "--latency", 1e-6], "--bandwidth"),
    (["--ranks", 2, "--latency", "nan", "--bandwidth", 1e9], "--latency"),
    (["--ranks", 2, "--bench", "missing.json"], "missing.json"),
    (["--ranks", 2, "--bench", "list.json"], "not a report"),
    (["--ranks", 2, "--bench", "alone.json"], "two ranks"),
    (["--ranks", 2, "--bench", "newer.json"], "newer halolab"),
])
def test_bad_requests_are_refused(halolab, case, flags, cause):
    halolab.write("[1, 2]", "list.json")
    halolab.write('{"benchmark": "exchange", "latency": null}', "alone.json")
    halolab.write('{"benchmark": "exchange", "format_version": 2}', "newer.json")
    assert cause in halolab.refused("plan", case, *flags)


# tests/exchange does the same below the solver, on every count from 1 to 9.
@pytest.mark.parametrize("ranks, nx, ring", [(2, 32768, False), (3, 32768, True), (3, 16, True)])
def test_verdicts_agree_with_real_runs_of_every_mode(halolab, case, ranks, nx, ring):
    settings = {"grid.cells": f"[{nx},6]", "exchange.deadlock_after": 0.05}
    settings.update(RING if ring else {})
    verdicts = halolab.report("plan", case, "--ranks", ranks, settings=settings)["verdicts"]
    rows = halolab.report("compare", case, "--repeats", 1, "--iterations", 2, ranks=ranks,
                          settings=settings)["results"]
    seen = {row["mode"]: "deadlock" if row["status"] == "deadlock"
            else "unsafe" if row["buffered"] else "safe" for row in rows}
    assert seen == verdicts and len(seen) == 12
