"""What users stored with commit 8f286cb still opens, whole."""

import json
import shutil

import h5py
import pytest
from released import RELEASED, assert_same_fields, lost_keys, tool

pytestmark = pytest.mark.side_by_side

STORED = RELEASED / "0.1.0"


@pytest.fixture(autouse=True)
def stored_files(halolab):
    shutil.copytree(STORED, halolab.folder, dirs_exist_ok=True)


def stored_report(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("case, ranks", [("plate", 2), ("ring", 2), ("data", 1)])
def test_an_input_gives_the_answer_and_the_report_that_it_gave(halolab, case, ranks):
    old = stored_report(f"{case}.run")
    new = halolab.report("run", f"{case}.toml", ranks=ranks)
    assert lost_keys(old, new) == []
    assert new["status"] == old["status"]
    assert new["outflow"] == pytest.approx(old["outflow"], abs=1e-7)
    assert new["mean_removed"] == pytest.approx(old["mean_removed"])
    if old["output"]:
        assert_same_fields(halolab.folder / old["output"], STORED / old["output"])


def test_an_output_serves_as_an_input_and_as_data(halolab):
    with h5py.File(STORED / "plate.out.h5") as file:
        path = halolab.write(file.attrs["input"], "again.toml")
    fields = {"equation.source": "source", "equation.coefficient": "coefficient",
              "solver.initial": "u", "equation.exact": "u"}
    settings = {key: f'{{ file = "plate.out.h5", dataset = "/{name}" }}'
                for key, name in fields.items()}
    result = halolab("run", path, "--json", "-", settings={**settings, "output.file": "again.h5"})
    assert result.err == ""
    assert result.report["error"]["max"] < 1e-8
    assert halolab.dataset("again.h5", "history/residual")[0] < 1e-8


@pytest.mark.parametrize("name, iteration, settings", [
    ("jacobi", 150, {"solver.method": "jacobi"}),
    ("sor", 10, {"solver.method": "sor"}),
    ("multigrid", 2, {"solver.method": "multigrid"}),
    ("cg", 3, {"solver.method": "cg"}),
    ("plain-cg", 20, {"solver.method": "cg", "solver.preconditioner": "none"}),
])
def test_a_checkpoint_of_each_method_restarts(halolab, name, iteration, settings):
    settings = {**settings, "checkpoint.file": f"plate.{name}.checkpoint.h5"}
    report = halolab.report("run", "plate.toml", "--restart", ranks=2, settings=settings)
    assert (report["status"], report["restarted_at"]) == ("converged", iteration)
    assert_same_fields(halolab.folder / "plate.out.h5", STORED / "plate.out.h5")
    with h5py.File(STORED / settings["checkpoint.file"]) as file:
        before = file["history/residual"][:-1]  # the last check was only for the limit
    assert list(halolab.dataset("plate.out.h5", "history/residual")[:len(before)]) == list(before)


def test_a_checkpoint_is_refused_for_a_term_that_its_release_did_not_have(halolab):
    message = halolab.refused("run", "plate.toml", "--restart", settings={
        "checkpoint.file": "plate.cg.checkpoint.h5", "equation.reaction": 2})
    assert "equation.reaction was 0 and is now 2" in message


def test_the_checkpoint_of_a_singular_problem_restarts(halolab):
    assert halolab.report("run", "ring.toml", "--restart", ranks=2)["restarted_at"] == 2
    assert_same_fields(halolab.folder / "ring.out.h5", STORED / "ring.out.h5")


@pytest.mark.parametrize("name, ranks, arguments", [
    ("compare", 2, "compare plate.toml --modes ssend,nonblocking --repeats 2 --iterations 4"),
    ("plan", 1, "plan plate.toml --ranks 4 --bench bench.exchange.json"),
    ("check-mpi", 2, "check-mpi"),
    ("bench.scatter", 2, "bench scatter --quick --repeats 1 --baseline bench.scatter.json"),
    ("bench.exchange", 2, "bench exchange --quick --repeats 1 --baseline bench.exchange.json"),
])
def test_a_command_takes_its_flags_and_reports_and_keeps_its_keys(halolab, name, ranks, arguments):
    old = stored_report(name)
    new = halolab.report(*arguments.split(), ranks=ranks)
    assert lost_keys(old, new) == []
    if name == "plan":
        assert new["eager_limit"] == stored_report("bench.exchange")["eager_limit"]
    if "--baseline" in arguments:
        compared = {row["name"] for row in new["results"] if "baseline_ratio" in row}
        assert compared == {row["name"] for row in old["results"]}


def test_every_kind_of_file_is_drawn(halolab):
    outputs = sorted(path.name for path in STORED.glob("*.h5") if path.name != "data.h5")
    reports = ["plate.run", "plate.trace", "compare", "plan", "check-mpi", "bench.scatter",
               "bench.exchange", "plate.sweep/sweep"]
    for files in outputs, [f"{name}.json" for name in reports]:
        tool(halolab, "halolab-plot", *files, "-o", "picture.png")
        assert (halolab.folder / "picture.png").read_bytes().startswith(b"\x89PNG")
        (halolab.folder / "picture.png").unlink()


def test_a_sweep_is_collected_without_running_its_points_again(halolab):
    done = tool(halolab, "halolab-sweep", "plate.toml", "--ranks", "1,2", "--launcher", "false",
                "--halolab", halolab.program)
    assert "2 points, 0 to run" in done.stderr
    old = stored_report("plate.sweep/sweep")
    new = json.loads((halolab.folder / "plate.sweep/sweep.json").read_text())
    assert lost_keys(old, new) == []
    assert [row["seconds"] for row in new["results"]] == [row["seconds"] for row in old["results"]]
