"""What `halolab run` prints and reports."""

import json
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import h5py
import numpy as np
import pytest

SIDES = "left", "right", "bottom", "top"
CASE = """
grid.cells = [40, 24]
equation = { source = "exp(3*x + y)", exact = "x" }
solver.method = "multigrid"
"""


def test_the_report_agrees_with_the_file_and_the_manual(halolab):
    name = 'a "b" <&> $é'
    slurm = {"SLURM_JOB_ID": "42", "SLURM_JOB_NODELIST": "n[1-2]"}
    settings = {"output.fields": '["residual", "error"]', "decomposition.halo": 32}
    report = halolab.report("run", halolab.write(CASE, f"{name}.toml"), ranks=2, env=slurm,
                            settings=settings)
    assert report["output"] == f"{name}.out.h5"
    assert report["slurm"] == {"job_id": "42", "nodes": "n[1-2]"}
    assert (report["tiles"], report["halo"], report["halo_clamped"]) == ([2, 1], 20, True)

    residual, error = (np.abs(halolab.dataset(report["output"], n)) for n in ("residual", "error"))
    j, i = np.unravel_index(residual.argmax(), residual.shape)
    largest_source = np.exp(3 * 39.5 / 40 + 23.5 / 24)
    assert report["residual"] == pytest.approx(
        {"max": residual.max(), "relative": residual.max() / largest_source, "i": i, "j": j,
         "x": (i + 0.5) / 40, "y": (j + 0.5) / 24, "rank": i // 20}, rel=1e-9, abs=0)
    assert report["error"] == pytest.approx({"max": error.max(), "rms": np.sqrt(np.mean(error**2))})

    for phase, ranks in report["rank_seconds"].items():
        assert 0 < ranks["min"] <= ranks["mean"] <= ranks["slowest"] == report["seconds"][phase]
    solving = report["seconds"]["solve"]
    assert report["cells_per_second"] == pytest.approx(960 * report["iterations"] / solving)
    assert {tuple(row["cells"]) for row in report["timings"] if row["level"] == 0} == {(40, 24)}
    assert [row["rank"] for row in report["placement"]] == [0, 1]

    manual = (halolab.inputs.parent / "docs/reports.md").read_text()
    assert [key for key in report if f"`{key}`" not in manual] == []


def test_the_nodes_are_those_of_the_ranks_that_know_their_own(halolab):
    run = [halolab.program, "run", halolab.write(CASE), "--json", "-"]
    ranks = [["-n", "1", "env", "SLURM_JOB_ID=42", "SLURM_JOB_NODELIST=n[01-16]",
              f"SLURMD_NODENAME={node}", *run] for node in ("n03", "n04")]
    printed = subprocess.check_output([*halolab.launcher, *ranks[0], ":", *ranks[1]], timeout=60,
                                      cwd=halolab.folder, env=halolab.environment(2, {}))
    assert json.loads(printed)["slurm"] == {"job_id": "42", "nodes": "n[03-04]"}


def test_the_summary_comes_once_and_quiet_silences_it(halolab):
    path = halolab.write(CASE)
    loud = halolab("run", path, "--timings", "--json", "report.json", ranks=2)
    report = json.loads((halolab.folder / "report.json").read_text())
    assert loud.out.count(f"converged after {report['iterations']} iterations of multigrid") == 1
    assert re.search(r"level +cells +ranks +operation.*\n +0 +40x24 +2 ", loud.out)
    quiet = halolab("run", "--quiet", "--set", "grid.cells=[4, 4]", path, "--kokkos-num-threads=1")
    assert quiet.out + quiet.err == ""


def test_more_ranks_than_cores_is_said_once_and_polls(halolab):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        result = halolab("run", halolab.write(CASE), "--json", "-", ranks=3)
    finally:
        os.sched_setaffinity(0, cores)
    assert result.err.count("share 1 core") == 1
    assert result.report["wait"] == "poll"


@pytest.mark.parametrize("settings, status, code, files", [
    ({"solver.tolerance": 1e-30}, "roundoff", 0, {"h5", "xdmf"}),
    ({"solver.tolerance": 1e-30, "solver.method": "direct"}, "roundoff", 0, {"h5", "xdmf"}),
    ({"solver.tolerance": 0, "solver.max_iterations": 2}, "completed", 0, {"h5", "xdmf"}),
    ({"solver.max_iterations": 1}, "not-converged", 3, {"h5", "xdmf", "checkpoint.h5"}),
    ({"solver.method": "jacobi", "solver.omega": 1.9}, "diverged", 3, set()),
])
def test_each_ending(halolab, settings, status, code, files):
    report = halolab.report("run", halolab.write(CASE), code=code, settings=settings)
    assert report["status"] == status
    assert {path.name.removeprefix("case.out.") for path in halolab.folder.glob("*.out.*")} == files


def test_a_solve_that_falls_short_says_why(halolab):
    def warnings(code, settings):
        return halolab("run", halolab.write(CASE), "--quiet", code=code, settings=settings).err

    assert "raise solver.max_iterations" in warnings(3, {"solver.max_iterations": 1})
    # Undamped Jacobi only flips the sign of a checkerboard.
    flipping = {"solver.method": "jacobi", "solver.omega": 1, "solver.max_iterations": 10**7,
                "grid": "{ cells = [8, 8] }", "equation.source": "sin(8*pi*x)*sin(8*pi*y)",
                **{f"boundary.{side}": '{ type = "periodic" }' for side in SIDES}}
    assert "stopped falling" in warnings(3, flipping)
    # Doubles near 1e15 are 1/8 apart, so u can barely show the source.
    high_walls = {f"boundary.{side}.value": 1e15 for side in SIDES}
    assert "u may be inaccurate" in warnings(0, high_walls)
    assert warnings(0, {"solver.tolerance": 1e-30}) == ""


@pytest.mark.parametrize("level, spoilt", [(0, False), (1e15, True)])
def test_the_report_and_the_file_say_whether_round_off_spoilt_the_answer(halolab, level, spoilt):
    report = halolab.report("run", halolab.write(CASE),
                            settings={f"boundary.{side}.value": level for side in SIDES})
    assert report["spoilt_by_roundoff"] is spoilt
    assert len(report["warnings"]) == spoilt
    with h5py.File(halolab.folder / report["output"]) as file:
        assert file.attrs["spoilt_by_roundoff"] == spoilt


def test_the_report_has_every_warning_of_every_rank(halolab):
    settings = {"solver.method": "jacobi", "solver.max_iterations": 1}
    result = halolab("run", halolab.write(CASE), "--json", "-", "--delay", "0:0.7",
                     "--stall-warning", 0.3, ranks=2, settings=settings, code=3)
    warnings = result.report["warnings"]
    printed = re.findall("halolab: warning: (.*)", result.err)
    assert [text for text in warnings if text not in printed] == []
    # A busy machine may stall again once the report is written.
    assert [text for text in printed if text not in warnings and "still waiting" not in text] == []
    for start in "not converged after", "rank 1 on":
        assert any(text.startswith(start) for text in warnings)


def test_version_and_help_come_from_one_rank(halolab):
    version = halolab("--version", ranks=2).out
    for word in "halolab ", "Kokkos ", "HDF5 ", "-ffp-contract=off":
        assert version.count(word) == 1
    assert halolab("run", "--help").out.count("--restart") == 1


@pytest.mark.parametrize("command", [["run"], ["plan", "--ranks", "2"]])
def test_a_report_says_when_and_how_it_was_made_and_keeps_no_secret(halolab, command):
    arguments = [*command, str(halolab.write(CASE)), "--set", 'equation.source="x * y"',
                 "--json", "-"]
    env = {"UCX_TLS": "self,sm", "OMP_DYNAMIC": "false", "MPICH_API_TOKEN": "x", "EDITOR": "vi"}
    report = halolab(*arguments, env=env).report
    assert report["command_line"] == [halolab.program, *arguments]
    assert abs(datetime.now(UTC) - datetime.fromisoformat(report["date"])) < timedelta(minutes=5)
    assert env.keys() & report["environment"].keys() == {"UCX_TLS", "OMP_DYNAMIC"}
    commit = report["versions"]["commit"]
    assert commit is None or re.fullmatch("[0-9a-f]{7,40}(-dirty)?", commit)
