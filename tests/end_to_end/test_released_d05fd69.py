"""What users stored with commit d05fd69 still opens, whole."""

import json
import shutil

import h5py
import numpy as np
import pytest
from released import RELEASED, assert_same_fields, lost_keys, tool

pytestmark = pytest.mark.side_by_side

STORED = RELEASED / "0.1.0-d05fd69"
CASES = ["uniform", "layered", "rough", "refining", "regions"]


@pytest.fixture(autouse=True)
def stored_files(halolab):
    shutil.copytree(STORED, halolab.folder, dirs_exist_ok=True)


def stored_report(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_an_input_gives_the_answer_and_the_report_that_it_gave(halolab, case):
    old = stored_report(f"{case}.run")
    new = halolab.report("run", f"{case}.toml", ranks=2)
    assert lost_keys(old, new) == []
    assert new["status"] == old["status"]
    for flows in "outflow", "flows":
        assert new[flows] == pytest.approx(old[flows], rel=1e-7, abs=1e-15)
    assert_same_fields(halolab.folder / old["output"], STORED / old["output"])


@pytest.mark.parametrize("case", CASES)
def test_a_checkpoint_of_auto_restarts(halolab, case):
    with h5py.File(STORED / f"{case}.out.checkpoint.h5") as file:
        saved_at, before = file["history/iteration"][-1], file["history/residual"][:-1]
    report = halolab.report("run", f"{case}.toml", "--restart", ranks=3)
    assert (report["status"], report["restarted_at"]) == ("converged", saved_at)
    assert report["method"] == stored_report(f"{case}.run")["method"]
    assert_same_fields(halolab.folder / f"{case}.out.h5", STORED / f"{case}.out.h5")
    assert list(halolab.dataset(f"{case}.out.h5", "history/residual")[:len(before)]) == list(before)


def test_a_checkpoint_with_a_sloping_region_restarts_to_the_answer_of_a_fresh_run(halolab):
    fresh = halolab.report("run", "sloping.toml", settings={"output.file": "fresh.h5"})
    report = halolab.report("run", "sloping.toml", "--restart", ranks=2)
    assert (report["status"], report["restarted_at"]) == (fresh["status"], 12)
    assert report["flows"] == pytest.approx(fresh["flows"], rel=1e-7, abs=0)
    np.testing.assert_allclose(halolab.dataset("sloping.out.h5", "u"),
                               halolab.dataset("fresh.h5", "u"), rtol=0, atol=1e-7)


@pytest.mark.parametrize("ranks, arguments", [
    (2, "compare rough.toml --modes ssend,nonblocking --repeats 2 --iterations 4"),
    (1, "plan regions.toml --ranks 4"),
])
def test_a_command_keeps_its_keys(halolab, ranks, arguments):
    old = stored_report(arguments.split()[0])
    assert lost_keys(old, halolab.report(*arguments.split(), ranks=ranks)) == []


def test_every_kind_of_file_is_drawn(halolab):
    outputs = ["regions.out.h5", "layered.out.h5", "refining.out.checkpoint.h5"]
    reports = ["regions.run.json", "compare.json", "plan.json", "uniform.sweep/sweep.json"]
    for files in outputs, reports:
        tool(halolab, "halolab-plot", *files, "-o", "picture.png")
        assert (halolab.folder / "picture.png").read_bytes().startswith(b"\x89PNG")
        (halolab.folder / "picture.png").unlink()


def test_a_sweep_is_collected_without_running_its_points_again(halolab):
    done = tool(halolab, "halolab-sweep", "uniform.toml", "--ranks", "1,2", "--repeats", "2",
                "--vary", "solver.method=cg", "--launcher", "false", "--halolab", halolab.program)
    assert ", 0 to run" in done.stderr
    old = stored_report("uniform.sweep/sweep")
    new = json.loads((halolab.folder / "uniform.sweep/sweep.json").read_text())
    assert lost_keys(old, new) == []
    assert [row["seconds"] for row in new["results"]] == [row["seconds"] for row in old["results"]]


def test_a_key_that_turns_null_counts_as_lost():
    old = stored_report("regions.run")
    assert lost_keys(old, {**old, "accuracy": {"u": None, "flow": 0}}) == ["/accuracy/u"]
