"""`halolab compare`, and the traces of `compare` and `run`."""

import json
import tomllib

import pytest
from faults import preloading
from test_check_mpi import with_fault
from test_hangs import await_lines

CASE = """
grid.cells = [48, 40]
equation.source = "sin(5*x) + y"
exchange.deadlock_after = 0.05
output.file = ""
"""


@pytest.fixture
def case(halolab):
    return halolab.write(CASE)


def spans_in(path):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]


def test_it_survives_a_deadlock_and_the_rest_have_the_bits_of_a_serial_run(halolab, case):
    serial = halolab.report("run", case, settings={
        "solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 100})
    report = halolab.report("compare", case, "--tiles", "all", "--repeats", 2, "--modes",
                            "ssend,Blocking,nonblocking,overlap", ranks=4)
    assert len(report["results"]) == 12 and report["method"] == "jacobi"
    for row in report["results"]:
        if row["mode"] == "ssend":
            assert row["status"] == "deadlock" and row["seconds"] is None
            assert row["deadlock"]["cycle"][0]["call"] == "MPI_Ssend"
            continue
        assert (row["status"], row["checksum"]) == ("ok", serial["checksum"])
        assert row["buffered"] == (row["mode"] == "blocking")
        assert 0 < row["seconds"]["low"] <= row["seconds"]["median"] <= row["seconds"]["high"]
        assert sum(row["shares"].values()) == pytest.approx(1)
        assert row["mode"] != "nonblocking" or row["ratio"] == 1


@pytest.mark.parametrize("method, packing, wait", [
    ("sor", "buffer", "block"), ("multigrid", "datatype", "poll"), ("cg", "auto", "poll")])
def test_every_mode_gives_a_named_method_the_same_bits(halolab, case, method, packing, wait):
    settings = {"solver.method": method, "solver.tolerance": 0, "solver.max_iterations": 2,
                "boundary.left.type": "periodic", "boundary.right.type": "periodic"}
    serial = halolab.report("run", case, settings=settings)
    report = halolab.report("compare", case, "--repeats", 1, ranks=2, settings={
        **settings, "exchange.packing": packing, "exchange.wait": wait, "decomposition.halo": 2,
        "decomposition.tiles": "2x1"})
    assert report["wait"] == wait
    checksums = [row["checksum"] for row in report["results"] if row["mode"] != "ssend"]
    assert checksums == 11 * [serial["checksum"]]


def test_the_table_marks_buffering_and_names_the_calls(halolab, case):
    text = halolab("compare", case, "--modes", "blocking,ssend", "--iterations", 3, "--repeats", 1,
                   ranks=2, settings={"exchange.wait": "block"}).out
    for words in ["3 iterations of jacobi", "buffered", "0 -> 1 -> 0", "MPI_Send, MPI_Recv"]:
        assert words in text


def test_with_a_latency_the_wide_halo_is_recommended_as_toml_that_runs(halolab, case):
    text = halolab("compare", case, "--modes", "blocking,nonblocking", "--halos", "1,8",
                   "--latency", 0.002, "--iterations", 32, "--json", "report.json", ranks=2,
                   settings={"exchange.wait": "block", "exchange.deadlock_after": "never",
                             "decomposition.halo": 1, "solver.method": "jacobi"},
                   env=preloading(halolab, "ticking_clock")).out
    report = json.loads((halolab.folder / "report.json").read_text())
    best = report["recommendation"]
    assert best == {"mode": "nonblocking", "tiles": [2, 1], "uneven": False, "halo": 8,
                    "packing": "auto", "corners": "messages"}
    assert report["simulated_latency"] == 0.002 and "simulated" in text
    rows = report["results"]
    assert [row["halo"] for row in rows] == [8, 8, 1, 1]
    assert all(row["place"] >= 3 and row["seconds"]["low"] >= 32 * 0.002 for row in rows[2:])
    samples = {row["mode"]: row["seconds"]["samples"] for row in rows[2:]}
    assert samples["blocking"] < samples["nonblocking"] == report["repeats"]  # the input's own
    assert all(row["seconds_per_bare_exchange"]["low"] >= 0.001 for row in rows)
    assert "more waiting for messages" in text

    advice = text[text.index("[decomposition]"):].split("\n\n")
    pasted = halolab.write("grid.cells = [48, 40]\n" + "\n".join(advice[:2]), "pasted.toml")
    assert tomllib.loads(pasted.read_text())["exchange"]["packing"] == best["packing"]
    run = halolab.report("run", pasted, ranks=2)
    assert all(run[key] == best[key] for key in ("mode", "tiles", "halo"))


def test_a_trace_that_cannot_be_written_does_not_cost_the_report(halolab, case):
    result = halolab("compare", case, "--modes", "nonblocking", "--repeats", 1, "--json", "-",
                     "--trace", "/dev/full", code=1)
    assert "error: cannot write /dev/full" in result.err
    assert [row["status"] for row in result.report["results"]] == ["ok"]


def test_every_combination_is_one_row(halolab, case):
    rows = halolab.report("compare", case, "--modes", "sendrecv,shared", "--tiles", "all",
                          "--halos", "2,24,32", "--packings", "all", "--iterations", 2,
                          "--repeats", 1, ranks=2)["results"]
    halos = {(2, 1): [2, 24], (1, 2): [2, 20]}  # none is wider than a tile
    tried = [(row["mode"], tuple(row["tiles"]), row["halo"], row["packing"]) for row in rows]
    assert sorted(tried) == sorted(
        (mode, tiles, halo, packing) for mode in ("sendrecv", "shared") for tiles in halos
        for halo in halos[tiles] for packing in ("auto", "buffer", "datatype"))
    assert all(row["place"] == 1 for row in rows)  # one round proves nothing


@pytest.mark.parametrize("method, words", [
    ("auto", "`run` uses direct with halo {}, not jacobi"),
    ("multigrid", "`run` uses halo {}, which was not timed")])
def test_it_says_where_run_would_do_otherwise_and_pins_no_halo(halolab, case, method, words):
    settings = {"solver.method": method, "grid.cells": "[96,64]"}
    text = halolab("compare", case, "--modes", "nonblocking,sendrecv", "--repeats", 1, ranks=2,
                   settings=settings).out
    assert words.format(halolab.report("run", case, ranks=2, settings=settings)["halo"]) in text
    assert "halo =" not in text and "It takes --repeats 6 to tell" in text


def test_the_tiles_of_the_stand_in_do_not_replace_the_slabs_of_a_direct_solve(halolab, case):
    text = halolab("compare", case, "--modes", "nonblocking", "--repeats", 1, ranks=2,
                   settings={"grid.cells": "[96,64]"}).out
    assert "2x1" in text and "own choice can stay" in text and "tiles =" not in text


@pytest.mark.parametrize("ranks, uneven", [(2, [False, False, True]), (3, [False, False])])
def test_all_tiles_include_the_inputs_own_widths_if_they_fit(halolab, case, ranks, uneven):
    text = halolab("compare", case, "--modes", "nonblocking", "--tiles", "all", "--repeats", 1,
                   "--json", "report.json", ranks=ranks,
                   settings={"decomposition.x_cells": "[4,44]"}).out
    report = json.loads((halolab.folder / "report.json").read_text())
    assert sorted(row["uneven"] for row in report["results"]) == uneven
    assert ("2x1*" in text) == any(uneven) == ("not among the rows" not in text)
    assert ("remove x_cells" in text) != report["recommendation"]["uneven"]


OWN = {"mode": "sendrecv", "tiles": [1, 2], "halo": 4, "packing": "buffer", "corners": "phases"}


def test_a_tie_keeps_every_setting_of_the_input(halolab, case):
    settings = {"decomposition.tiles": "1x2", "decomposition.halo": 4,
                **{f"exchange.{key}": OWN[key] for key in ("mode", "packing", "corners")}}
    result = halolab("compare", case, "--modes", "shared,sendrecv", "--tiles", "all",
                     "--halos", "1,4", "--packings", "auto,buffer", "--corners", "all",
                     "--iterations", 4, "--repeats", 1, "--json", "report.json", ranks=2,
                     settings=settings)  # one round tells no rows apart
    report = json.loads((halolab.folder / "report.json").read_text())
    assert report["recommendation"] == {**OWN, "uneven": False}
    advice = result.out.split("The input's own choice can stay:")[1].strip().split("\n\n")
    assert {f"{table}.{key}": value for table, keys in tomllib.loads("\n".join(advice[:2])).items()
            for key, value in keys.items()} == settings
    assert "Why" not in result.out and result.err.count("\n") < 32  # which is a line for each row


def test_the_own_choice_is_found_although_its_method_has_other_corners(halolab, case):
    periodic = {f"boundary.{side}.type": "periodic" for side in ("left", "right")}
    # With these prime lengths, "auto" is multigrid.
    settings = {**periodic, "decomposition.tiles": "1x2", "grid.cells": "[127,127]"}
    text = halolab("compare", case, "--modes", "shared,nonblocking", "--repeats", 1, ranks=2,
                   settings=settings).out
    assert "`run` uses multigrid" in text
    assert "own choice can stay" in text and 'mode = "nonblocking"' in text


def test_a_trial_that_is_stuck_is_named(halolab, case):
    job = halolab.start("compare", case, "--modes", "ssend", "--set=exchange.deadlock_after=never",
                        ranks=2)
    await_lines(job, "ssend 2x1 halo 1 has run for")
    job.terminate()
    halolab.finish(job, code=None, timeout=10)


WORKLOAD = """
grid.cells = [48, 40]
boundary = { left.type = "periodic", right.type = "periodic" }
workload = { steps = 4, radius = 2 }
exchange.modes.mine.steps = ["irecv all", "isend all", "waitall"]
"""


@pytest.mark.parametrize("settings, tiles, corners", [
    ({}, [[1, 2], [2, 1]], ["messages"]),
    ({"workload.stencil": "box", "decomposition.tiles": "2x1"}, [[2, 1]], ["messages", "phases"])])
def test_what_a_workload_leaves_open_is_tried(halolab, settings, tiles, corners):
    rows = halolab.report("compare", halolab.write(WORKLOAD), "--modes", "mine", "--repeats", 1,
                          ranks=2, settings=settings)["results"]
    assert sorted((row["tiles"], row["corners"], row["halo"]) for row in rows) == [
        (each, way, 2) for each in tiles for way in corners]


def test_a_workload_has_steps_its_own_patterns_and_a_pair_of_widths(halolab):
    text = halolab("compare", halolab.write(WORKLOAD), "--repeats", 1, "--json", "report.json",
                   settings={"decomposition.halo": "[4,2]", "decomposition.tiles": "1x1"}).out
    report = json.loads((halolab.folder / "report.json").read_text())
    assert len(report["results"]) == 13 and report["recommendation"]["halo"] == [4, 2]
    assert "halo = [4, 2]" in text and "us/step" in text
    assert "solve" not in text and "iteration" not in text.replace("--iterations", "")


@pytest.mark.parametrize("method, cells, ranks, halo", [
    ("jacobi", [168, 168], 9, 8), ("jacobi", [4096, 112], 1, 16), ("jacobi", [4096, 4096], 64, 16),
    ("sor", [168, 168], 9, 8), ("sor", [384, 384], 9, 16), ("multigrid", [168, 168], 9, 10)])
def test_the_automatic_halo_is_near_the_best_that_plan_knows(halolab, case, method, cells, ranks,
                                                             halo):
    def planned(width):
        report = halolab.report("plan", case, "--ranks", ranks, settings={
            "grid.cells": str(cells), "solver.method": method, "decomposition.halo": width})
        return next(row for row in report["modes"] if row["mode"] == "nonblocking")

    automatic = planned("auto")
    assert automatic["halo"] == halo
    least = min(planned(width)["iteration_seconds"]["total"] for width in (4, 8, 16))
    assert automatic["iteration_seconds"]["total"] < 1.1 * least


def test_an_unsafe_mode_is_never_recommended(halolab, case):
    report = halolab.report("compare", case, "--modes", "blocking", "--repeats", 1, ranks=2)
    assert report["results"][0]["status"] == "ok" and report["recommendation"] is None


def test_a_diverged_solve_exits_3_and_recommends_nothing(halolab, case):
    result = halolab("compare", case, "--modes", "nonblocking", "--repeats", 1, "--json", "-",
                     code=3, settings={"solver.method": "jacobi", "solver.omega": 1.9})
    assert "diverged" in result.err and result.report["recommendation"] is None


def test_a_mode_that_loses_its_messages_is_named_and_exits_5(halolab, case):
    result = halolab("compare", case, "--modes", "rma,sendrecv,nonblocking", "--iterations", 3,
                     "--repeats", 1, "--json", "report.json", ranks=2, code=5,
                     env=with_fault(halolab, "lost-put"))
    report = json.loads((halolab.folder / "report.json").read_text())
    assert not report["same_bits"]
    assert [row["mode"] for row in report["results"] if not row["same_bits"]] == ["rma"]
    assert [line.split()[0] for line in result.out.splitlines() if "DIFFER" in line] == ["rma"]
    assert result.err.count("the modes disagree") == 1


@pytest.mark.parametrize("flags, cause", [
    (["--modes", "nonblockng"], 'did you mean "nonblocking"'),
    (["--tiles", "3x1"], "these would"),
    (["--tiles", "wide"], "--tiles"),
    (["--repeats", 0], "--repeats"),
    (["--halos", "1,33"], "--halos"),
    (["--packings", "bufer"], 'did you mean "buffer"'),
    (["--latency", -1], "--latency"),
    (["--latency", "nan"], "--latency"),
    (["--trace", "case.toml"], "case.toml"),
])
def test_bad_requests_are_refused(halolab, case, flags, cause):
    assert cause in halolab.refused("compare", case, *flags, ranks=2)
    assert case.read_text() == CASE


def test_a_trace_shows_a_late_rank_holding_up_its_neighbour(halolab, case):
    halolab("run", case, "--trace", "trace.json", "--delay", "1:0.02", ranks=2, settings={
        "solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 4,
        "decomposition.halo": 1})
    spans = spans_in(halolab.folder / "trace.json")
    assert {span["name"] for span in spans} == {
        "compute", "delay", "pack", "send", "receive", "wait", "reduce"}
    assert min(span["ts"] for span in spans) == 0
    sends = [span for span in spans if (span["tid"], span["name"]) == (1, "send")]
    waits = [span for span in spans if (span["tid"], span["name"]) == (0, "wait")]
    assert len(sends) == len(waits) >= 4
    for count, (send, wait) in enumerate(zip(sends, waits), 1):
        assert count * 20_000 <= send["ts"] < wait["ts"] + wait["dur"]


def test_a_trace_tells_the_levels_of_multigrid_apart(halolab, case):
    report = halolab.report("run", case, "--trace", "trace.json", ranks=2,
                            settings={"solver.method": "multigrid"})
    levels = {span["args"]["level"] for span in spans_in(halolab.folder / "trace.json")
              if "level" in span.get("args", {})}
    assert len(levels) > 2 and levels == {row["level"] for row in report["timings"]}


def test_a_long_trace_is_cut_short_and_says_so(halolab, case):
    halolab("run", case, "--trace", "trace.json", settings={
        "solver.method": "jacobi", "solver.tolerance": 0, "solver.max_iterations": 60_000,
        "decomposition.halo": 1, "grid.cells": "[2,2]"})
    trace = halolab.folder / "trace.json"
    assert len(spans_in(trace)) == 100_000
    assert json.loads(trace.read_text())["dropped_spans"] > 0


def test_a_comparison_is_traced_row_by_row(halolab, case):
    halolab("compare", case, "--modes", "chain,overlap", "--iterations", 3, "--repeats", 1,
            "--trace", "trace.json", "--delay", "1:0.01", ranks=2)
    events = json.loads((halolab.folder / "trace.json").read_text())["traceEvents"]
    titles = {event["pid"]: event["args"]["name"] for event in events
              if event["name"] == "process_name"}
    assert titles == {1: "chain 2x1", 2: "overlap 2x1"}
    steps = [event["name"] for event in events if (event["pid"], event["tid"]) == (2, 0)]
    assert "send wait compute wait" in " ".join(steps)
