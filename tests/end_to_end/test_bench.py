"""What `bench` reports, and what it refuses. No test here depends on a speed."""

import json
import math

import pytest
from test_check_mpi import with_fault

QUICK = ("--quick", "--repeats", 2)
SAFE_MODES = {"even-odd", "sendrecv", "irecv-send", "nonblocking", "overlap", "persistent",
              "neighbor", "rma"}


def rows_of(halolab, benchmark, *flags, ranks):
    report = halolab.report("bench", benchmark, *QUICK, *flags, ranks=ranks)
    assert (report["command"], report["benchmark"], report["ranks"]) == ("bench", benchmark, ranks)
    assert [entry["rank"] for entry in report["placement"]] == list(range(ranks))
    rows = report["results"]
    assert len({row["name"] for row in rows}) == len(rows)
    for row in rows:
        seconds = row["seconds"]
        assert 0 < seconds["low"] <= seconds["median"] <= seconds["high"]
        assert seconds["noisy"] or seconds["samples"] >= 6
    return report, rows


def values(rows, key, **labels):
    return {row[key] for row in rows if labels.items() <= row.items()}


def test_exchange_covers_every_safe_mode_and_measures_the_links(halolab):
    report, rows = rows_of(halolab, "exchange", ranks=3)
    for packing in ("datatype", "buffer"):
        for direction in ("rows", "columns"):
            for halo in (1, 4):
                assert values(rows, "mode", packing=packing, direction=direction,
                              halo=halo) == SAFE_MODES
    assert all(row["bytes"] == 8 * row["edge"] * row["halo"] for row in rows)
    assert all(fit["latency"] > 0 and fit["bandwidth"] > 0 for fit in report["fits"])
    [link] = report["links"]
    assert (link["where"], link["count"]) == ("on-node", 3)
    assert report["eager_limit"] == link["eager_limit"]
    assert report["latency"] > 0 and report["bandwidth"] > 0


def test_the_eager_limit_is_where_blocking_sends_begin_to_deadlock(halolab):
    report, _ = rows_of(halolab, "exchange", ranks=2)
    cells = report["eager_limit"] // 8
    case = halolab.write('''
        grid.cells = [8, 8]
        equation.source = 1
        decomposition.tiles = "rows"
        exchange = { mode = "blocking", deadlock_after = 0.5 }
        solver = { method = "jacobi", tolerance = 0, max_iterations = 3 }
        output.file = ""''')
    halolab("run", case, ranks=2, settings={"grid.cells": [cells * 7 // 8, 8]})
    halolab("run", case, ranks=2, settings={"grid.cells": [cells * 9 // 8, 8]}, code=4)


def test_one_rank_has_no_links_and_says_so(halolab):
    result = halolab("bench", "exchange", *QUICK, "--json", "report.json")
    assert "sends nothing" in result.out
    assert json.loads((halolab.folder / "report.json").read_text())["eager_limit"] is None


def test_datatypes_varies_calls_and_size_apart(halolab):
    _, rows = rows_of(halolab, "datatypes", ranks=1)
    for shape in ("subarray", "vector", "large-count"):
        assert len(values(rows, "calls", study="calls", type=shape)) > 1
        assert len(values(rows, "elements", study="calls", type=shape)) == 1
        assert max(values(rows, "elements", study="size", type=shape)) > 2**31
        assert values(rows, "made", study="reuse", type=shape) == {"once", "every-time"}


@pytest.mark.parametrize("ranks", [2, 5])
def test_reduce_tries_three_ways_on_1_to_1000_values(halolab, ranks):
    _, rows = rows_of(halolab, "reduce", ranks=ranks)
    for count in (1, 1000):
        assert values(rows, "method", values=count) == {"maxloc", "custom", "allgather"}


@pytest.mark.parametrize("ranks", [2, 6])
def test_scatter_tries_three_ways(halolab, ranks):
    _, rows = rows_of(halolab, "scatter", ranks=ranks)
    assert values(rows, "method", edge=32) == {"scatterv", "subarrays", "packed"}


def test_memory_sets_jacobi_beside_the_triad_and_sweeps_the_threads(halolab):
    _, rows = rows_of(halolab, "memory", "--cells", 101, ranks=3)
    triad, narrow, wide = (row for row in rows if row["study"] == "kernels")
    assert (triad["kernel"], narrow["halo"]) == ("triad", 1) and wide["halo"] > 1
    assert math.isclose(wide["cells_per_second"] * wide["seconds"]["median"], 101**2)
    assert math.isclose(wide["triad_ratio"], wide["cells_per_second"] / triad["cells_per_second"])
    [ten] = (row for row in rows if row.get("threads") == 10)
    assert ten["main_thread_cpu_seconds"] < ten["process_cpu_seconds"]


@pytest.mark.parametrize("benchmark, ranks, fault, named", [
    ("scatter", 1, "shifted-tile", "scatter scatterv edge=8"),
    ("exchange", 2, "lost-put", "exchange rma datatype rows"),
])
def test_wrong_data_get_no_time(halolab, benchmark, ranks, fault, named):
    assert named in halolab.refused("bench", benchmark, *QUICK, "--json", "-", ranks=ranks, code=5,
                                    env=with_fault(halolab, fault))


def test_a_baseline_gives_ratios_for_the_rows_that_it_has(halolab):
    earlier = halolab.report("bench", "scatter", *QUICK)
    earlier["results"] = earlier["results"][1:]
    for row in earlier["results"]:
        row["seconds"]["median"] = 0.5
    halolab.write("\ufeff" + json.dumps(earlier, indent=1).replace("\n", "\r\n"), "old.json")

    result = halolab("bench", "scatter", *QUICK, "--baseline", "old.json", "--json", "new.json")
    first, *rest = json.loads((halolab.folder / "new.json").read_text())["results"]
    assert "baseline_ratio" not in first
    assert all(row["baseline_ratio"] == 2 * row["seconds"]["median"] for row in rest)
    assert f"geometric mean of all {len(rest)}" in result.out


@pytest.mark.parametrize("text, cause", [
    (None, "No such file"),
    ("[grid]", "not JSON"),
    ('{"format_version": 1, "command": "run"}', "not a benchmark's report"),
    ('{"format_version": 1, "benchmark": "memory"}', "a report of `bench memory`"),
    ('{"format_version": 2}', "newer halolab"),
])
def test_a_wrong_baseline_is_refused_by_its_cause(halolab, text, cause):
    if text:
        halolab.write(text, "old.json")
    assert cause in halolab.refused("bench", "reduce", "--baseline", "old.json", ranks=2)


def test_the_report_does_not_overwrite_its_baseline(halolab):
    halolab("bench", "reduce", *QUICK, "--json", "old.json")
    before = (halolab.folder / "old.json").read_text()
    halolab.refused("bench", "reduce", "--baseline", "old.json", "--json", "./old.json")
    assert (halolab.folder / "old.json").read_text() == before


@pytest.mark.parametrize("arguments, cause", [
    (["network"], "datatypes"),
    (["reduce", "--cells", 64], "only for `bench memory`"),
    (["reduce", "--repeats", 0], "--repeats"),
    (["memory", "--cells", 1_000_000], "memory"),
])
def test_a_wrong_request_is_refused(halolab, arguments, cause):
    assert cause in halolab.refused("bench", *arguments)
