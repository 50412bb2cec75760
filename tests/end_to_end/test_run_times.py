"""Where `halolab run` says that its time went."""

import json
import shutil

import h5py
import pytest
from released import RELEASED

CASE = """
grid.cells = [40, 24]
equation.source = 1
decomposition.halo = 1
solver = { method = "jacobi", tolerance = 1e-12, max_iterations = 20, check_every = 10 }
"""
FIXED = {"solver.tolerance": 0}


def test_the_shares_of_a_traced_run_are_those_of_its_spans(halolab):
    result = halolab("run", halolab.write(CASE), "--trace", "trace.json", "--json", "report.json",
                     ranks=2, settings=FIXED)
    report, trace = (json.loads((halolab.folder / f"{name}.json").read_text())
                     for name in ("report", "trace"))
    microseconds = 2e6 * report["rank_seconds"]["solve"]["mean"]
    exchange, reduce = (
        sum(span["dur"] for span in trace["traceEvents"] if span["name"] in names) / microseconds
        for names in (["pack", "send", "receive", "wait"], ["reduce"]))
    assert report["shares"] == pytest.approx(
        {"compute": 1 - exchange - reduce, "exchange": exchange, "reduce": reduce}, abs=2e-3)
    assert f"exchange {report['shares']['exchange']:.0%}" in result.out


def test_every_run_has_shares(halolab):
    shares = halolab.report("run", halolab.write(CASE), ranks=2, settings=FIXED)["shares"]
    assert min(shares.values()) > 0 and sum(shares.values()) == pytest.approx(1)


def test_a_restart_counts_the_seconds_that_led_to_its_checkpoint(halolab):
    saved = 0
    for iterations, ranks in (20, 1), (40, 2), (60, 1):
        report = halolab.report("run", halolab.write(CASE), "--restart", code=3, ranks=ranks,
                                settings={"solver.max_iterations": iterations})
        assert report["seconds_with_restarts"] == saved + report["seconds"]["total"]
        with h5py.File(halolab.folder / report["checkpoint"]) as file:
            earlier, (saved,) = saved, file["numbers/seconds_so_far"]
        assert earlier + report["rank_seconds"]["solve"]["min"] < saved
        assert saved < report["seconds_with_restarts"]


def test_a_checkpoint_without_its_seconds_leaves_the_sum_unknown(halolab):
    shutil.copytree(RELEASED / "0.1.0-d05fd69", halolab.folder, dirs_exist_ok=True)
    report = halolab.report("run", "uniform.toml", "--restart")
    assert report["restarted_at"] and report["seconds_with_restarts"] is None
