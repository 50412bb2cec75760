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


def test_a_curve_has_the_plan_of_each_count(halolab, case):
    flags = ["--ranks-per-node", 4, "--eager-limit", 600]
    settings = {"decomposition.tiles": "auto", "grid.cells": "[128,128]"}
    report = halolab.report("plan", case, "--ranks", "1,4,257,16", *flags, settings=settings)
    assert [point["verdict"] for point in report["curve"]] == ["safe", "unsafe", "unsafe", "no-fit"]
    assert report["curve"].pop() == {"ranks": 257, "verdict": "no-fit", "nodes": None,
                                     "tiles": None, "halo": None, "iteration_seconds": None}
    for point in report["curve"]:
        plan = halolab.report("plan", case, "--ranks", point["ranks"], *flags, settings=settings)
        assert point == {"ranks": plan["ranks"], "nodes": plan["nodes"]["count"],
                         "tiles": plan["tiles"], "halo": plan["halo"],
                         "verdict": plan["verdicts"]["blocking"],
                         "iteration_seconds": by_mode(plan, "iteration_seconds")["blocking"]}
    for key in "input", "cells", "method", "mode", "eager_limit", "premises":
        assert report[key] == plan[key]


def test_a_curve_has_each_count_once_from_the_smallest_up(halolab, case):
    def text(*counts):
        return halolab("plan", case, *(f"--ranks={each}" for each in counts)).out

    assert text("4,2,4", "02") == text("2,4")
    assert text("4,4") == text("4")


def test_a_curve_shows_where_it_deadlocks_or_does_not_fit(halolab, case):
    flags = ["--ranks", "2,64,257", "--eager-limit", 1024, "--set", "decomposition.tiles=auto"]
    hangs, completes, _ = halolab.report("plan", case, *flags)["curve"]
    assert (hangs["verdict"], hangs["iteration_seconds"]) == ("deadlock", None)
    assert completes["iteration_seconds"]["compute"] > 0
    text = halolab("plan", case, *flags).out
    assert "100%" in text and "no-fit on 257: " in text


def plan_of_small_tiles(halolab, *flags, mode="nonblocking"):
    case = halolab.inputs / "benchmark.toml"
    return halolab.report("plan", case, "--ranks", 16, *flags, settings={
        "grid.cells": "[512,512]", "solver.method": "multigrid", "decomposition.halo": 10,
        "exchange.mode": mode})


def test_modes_differ_by_their_calls_but_share_a_place(halolab):
    plan = plan_of_small_tiles(halolab)
    alike = "nonblocking", "persistent", "neighbor"
    assert len({by_mode(plan, "iteration_seconds")[mode]["total"] for mode in alike}) == 3
    places = by_mode(plan, "place")
    assert len({places[mode] for mode in alike}) == 1
    assert places["even-odd"] > places["nonblocking"] and places["ssend"] is None


@pytest.mark.parametrize("own, best", [
    ("nonblocking", "nonblocking"), ("neighbor", "neighbor"), ("even-odd", "nonblocking")])
def test_a_tie_keeps_the_inputs_own_mode(halolab, own, best):
    plan = plan_of_small_tiles(halolab, "--ranks-per-node", 1, mode=own)
    assert (plan["best"]["mode"], plan["best"]["halo"]) == (best, 10)
    assert "persistent" in plan["best"]["tied"] and "even-odd" not in plan["best"]["tied"]


@pytest.mark.parametrize("hosts, noisy, counts", [("aa", False, True), ("aa", True, False),
                                                  ("ab", False, False)])
def test_a_benchmark_tells_modes_apart_on_nodes_like_its_own(halolab, hosts, noisy, counts):
    link = {"latency": 4e-7, "bandwidth": 6e9}
    rows = [{"mode": mode, "packing": "buffer", "direction": "rows", "halo": 4, "edge": edge,
             "seconds": {"median": edge * factor * 1e-8, "noisy": noisy}}
            for mode, factor in {"nonblocking": 1, "neighbor": 3, "persistent": 0.1}.items()
            for edge in (16, 128, 1024)]
    bench = halolab.write(json.dumps({
        "benchmark": "exchange", "ranks": 2, "eager_limit": 8192, **link, "results": rows,
        "links": [{"where": "on-node", **link}],
        "placement": [{"host": host} for host in hosts]}), "bench.json")
    plan = plan_of_small_tiles(halolab, "--bench", bench)
    places = by_mode(plan, "place")
    assert (places["persistent"] < places["nonblocking"] < places["neighbor"]) == counts
    assert (plan["best"]["mode"] == "persistent") == counts


@pytest.mark.parametrize("text, ranks", [("016", 16), ("1e2", 100)])
def test_a_count_is_read_as_people_write_it(halolab, case, text, ranks):
    assert halolab.report("plan", case, "--ranks", text)["ranks"] == ranks


@pytest.mark.parametrize("text, size", [
    ("010", 10), ("1e3", 1000), ("12 B", 12), ("010k", 10240), ("1.5 KiB", 1536), ("2MB", 2**21),
    ("1PiB", 2**50)])
def test_a_size_is_read_as_people_write_it(halolab, case, text, size):
    assert halolab.report("plan", case, "--ranks", 2, "--eager-limit", text)["eager_limit"] == size


@pytest.mark.parametrize("flags, cause", [
    (["--ranks", 2.5], "--ranks: must be a whole number from 1 to 16777216"),
    (["--ranks", 0], "--ranks"),
    (["--ranks", 2**30], "--ranks"),
    (["--ranks", 257], "257"),
    (["--ranks", "2,0"], "--ranks"),
    (["--ranks", "2,many"], "many"),
    (["--ranks", ","], "--ranks"),
    *((["--ranks", 2, "--eager-limit", text], "--eager-limit: must be whole bytes from 0 to")
      for text in (-1, 0.5, "nan", "KiB", "8 kilos", "2PiB", "")),
    (["--ranks", 2, "--latency", "2us", "--bandwidth", 1e9], "--latency: must be seconds"),
    (["--ranks", 2, "--latency", 0, "--bandwidth", "1GB"], "--bandwidth: must be bytes a second"),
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
