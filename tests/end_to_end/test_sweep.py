"""halolab-sweep on this machine."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

pytestmark = pytest.mark.side_by_side

SWEEP = Path(__file__).resolve().parents[2] / "scripts/halolab-sweep"
CASE = """solver.method = "multigrid"
[grid]
cells = [24, 16]
[equation]
source = "x + y"
"""


@pytest.fixture
def sweep(halolab):
    halolab.write(CASE)

    def run(*arguments, code=0, env=None):
        env = {**os.environ, "UCX_TLS": "self,sm", "HALOLAB": halolab.program,
               "HALOLAB_LAUNCHER": os.environ.get("MPIEXEC", "mpiexec"), **(env or {})}
        result = subprocess.run([SWEEP, *arguments], cwd=halolab.folder, env=env,
                                capture_output=True, text=True, timeout=120)
        assert result.returncode == code, result.stdout + result.stderr
        return result
    return run


def rows_in(folder):
    with open(folder / "sweep.csv", newline="") as file:
        return list(csv.DictReader(file))


def seconds_of(folder, row):
    seconds = json.loads((folder / row["folder"] / "report.json").read_text())["seconds"]
    return seconds["setup"] + seconds["solve"]


def test_strong_scaling_is_relative_to_the_fewest_ranks(sweep, tmp_path):
    sweep("case.toml", "--tiles", "2x2,2x1")
    folder = tmp_path / "case.sweep"
    four, two = rows_in(folder)
    speedup = seconds_of(folder, two) / seconds_of(folder, four)
    assert (two["tiles"], float(two["speedup"]), float(two["efficiency"])) == ("2x1", 1, 1)
    assert (four["ranks"], four["checksum"]) == ("4", two["checksum"])
    assert float(four["speedup"]) == pytest.approx(speedup)
    assert float(four["efficiency"]) == pytest.approx(speedup / 2)


def test_weak_scaling_gives_every_rank_the_grid_of_the_input(sweep, tmp_path):
    sweep("case.toml", "--ranks", "1,3", "--tiles", "columns", "--scaling", "weak",
          "--set", "output.file=u.h5")
    folder = tmp_path / "case.sweep"
    one, three = rows_in(folder)
    with h5py.File(folder / three["folder"] / "u.h5") as file:
        assert file["tiles"][:, 2:].tolist() == [[24, 16]] * 3
    assert float(three["efficiency"]) == pytest.approx(
        seconds_of(folder, one) / seconds_of(folder, three))


def test_the_direct_solve_is_a_series_whose_modes_are_said_not_to_matter(sweep, tmp_path):
    arguments = ["case.toml", "--vary", "solver.method=direct,multigrid"]
    assert "hardly differ" not in sweep(*arguments, "--ranks", "1,2").stdout
    rows = rows_in(tmp_path / "case.sweep")
    assert [(row["method"], row["ranks"], row["status"]) for row in rows] == [
        (method, ranks, "converged") for method in ("direct", "multigrid") for ranks in "12"]
    assert "hardly differ" in sweep(*arguments, "--ranks", "1", "--modes", "chain,shared").stdout


def test_it_goes_on_past_bad_points_and_repeats_only_the_failed(sweep, tmp_path):
    arguments = ["case.toml", "--ranks", "2", "--modes", "ssend,no-such-mode,sendrecv",
                 "--set", "exchange.deadlock_after=0.2"]
    assert "halolab: error:" in sweep(*arguments, code=1).stderr
    rows = rows_in(tmp_path / "case.sweep")
    assert [row["status"] for row in rows] == ["deadlock", "failed", "converged"]
    assert [row["speedup"] for row in rows] == ["", "", "1.0"]
    assert "no-such-mode" in (tmp_path / "case.sweep" / rows[1]["folder"] / "log.txt").read_text()

    assert "3 points, 1 to run" in sweep(*arguments, code=1).stderr
    assert rows_in(tmp_path / "case.sweep") == rows
    assert (tmp_path / "case.sweep" / rows[1]["folder"] / "try-1/log.txt").exists()

    (tmp_path / "case.toml").write_text(CASE.replace("x + y", "x - y"))
    assert "3 points, 3 to run" in sweep(*arguments, "--dry-run").stderr


def test_repeats_take_turns_and_more_can_be_added(sweep, tmp_path):
    folder = tmp_path / "case.sweep"
    arguments = ["case.toml", "--ranks", "1", "--modes", "sendrecv,overlap"]
    assert "95% interval" not in sweep(*arguments).stdout
    once = rows_in(folder)
    assert [(row["samples"], row["seconds_low"], row["noisy"]) for row in once] == [
        ("1", "", "True")] * 2

    notes = sweep(*arguments, "--repeats", "3").stderr.splitlines()
    assert "4 to run" in notes[0]
    assert [note.split()[1] for note in notes[1:]] == [
        f"{row['folder']}/repeat-{repeat}" for repeat in (2, 3) for row in once]
    for first, row in zip(once, rows_in(folder)):
        later = [seconds_of(folder, {"folder": f"{row['folder']}/repeat-{n}"}) for n in (2, 3)]
        assert float(row["seconds"]) == sorted([float(first["seconds"]), *later])[1]
        assert (row["folder"], row["samples"], row["seconds_low"]) == (first["folder"], "3", "")


# The places of the limits among the sorted samples are those in tables of the sign test.
@pytest.mark.parametrize("repeats, low, high", [
    (5, None, None), (6, 1, 6), (8, 1, 8), (9, 2, 8), (20, 6, 15), (100, 40, 61)])
def test_the_interval_is_that_of_the_sign_test(sweep, tmp_path, repeats, low, high):
    sweep("case.toml", "--ranks", "1")
    (first,) = tmp_path.glob("case.sweep/*/report.json")
    report = json.loads(first.read_text())
    for n in range(1, repeats + 1):
        path = first if n == 1 else first.parent / f"repeat-{n}/report.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({**report, "seconds": {"setup": 50, "solve": repeats + 1 - n}}))
    table = sweep("case.toml", "--ranks", "1", "--repeats", str(repeats)).stdout
    (row,) = json.loads((tmp_path / "case.sweep/sweep.json").read_text())["results"]
    assert (row["seconds"], row["seconds_low"], row["seconds_high"]) == (
        50 + (repeats + 1) / 2, low and 50 + low, high and 50 + high)
    assert row["noisy"] == ("~" in table) == (repeats in (5, 100))
    assert ("95% interval" in table) == (repeats >= 6)


def test_a_deadlock_is_not_repeated(sweep, tmp_path):
    arguments = ["case.toml", "--ranks", "2", "--modes", "ssend", "--repeats", "3",
                 "--set", "exchange.deadlock_after=0.2"]
    sweep(*arguments)
    assert [row["status"] for row in rows_in(tmp_path / "case.sweep")] == ["deadlock"]
    assert not list(tmp_path.glob("case.sweep/*/repeat-*"))
    assert "0 to run" in sweep(*arguments).stderr


def test_a_failed_repeat_fails_its_point_and_alone_runs_again(sweep, tmp_path):
    arguments = ["case.toml", "--ranks", "1", "--repeats"]
    sweep(*arguments, "2")
    assert "/repeat-3\n" in sweep(*arguments, "3", "--launcher", "false", code=1).stderr
    (row,) = rows_in(tmp_path / "case.sweep")
    assert (row["status"], row["seconds"]) == ("failed", "")
    assert "1 to run" in sweep(*arguments, "3").stderr
    assert rows_in(tmp_path / "case.sweep")[0]["samples"] == "3"


def test_paths_and_values_stay_text(halolab, sweep, tmp_path):
    odd = "a b's \"$(touch ran)\" `touch ran` $HOME"
    halolab.write(CASE, f"{odd}.toml")
    sweep(f"{odd}.toml", "--ranks", "1", "--set", f"output.file={odd}.h5",
          "--vary", "equation.source=max(x, y), 2", "--vary", "grid.cells=[8, 6]")
    folder = tmp_path / f"{odd}.sweep"
    rows = rows_in(folder)
    assert [(row["equation.source"], row["grid.cells"]) for row in rows] == [
        ("max(x, y)", "[8, 6]"), ("2", "[8, 6]")]
    assert (folder / rows[0]["folder"] / f"{odd}.h5").exists()
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize("arguments", [
    ["--set", "boundary.left.value=9", "--set", "boundary.left={ value = 7 }",
     "--vary", "boundary.left.value=1,2"],
    ["--vary", "boundary.left.value=1,2", "--vary", "boundary.left={ value = 7 }"],
])
def test_a_table_does_not_replace_a_varied_key(halolab, sweep, tmp_path, arguments):
    sweep("case.toml", "--ranks", "1", "--set", "equation.source=1", "--set", "equation={}",
          "--set", "equation.source=5", *arguments)
    assert [row["checksum"] for row in rows_in(tmp_path / "case.sweep")] == [
        halolab.report("run", "case.toml", settings={
            "equation.source": 5, "boundary.left.value": value})["checksum"] for value in (1, 2)]


@pytest.mark.parametrize("report", ["", '{"status": "converged", "errors": ["the disk is full"]}'])
def test_a_point_whose_report_is_empty_or_has_errors_is_run_again(sweep, tmp_path, report):
    sweep("case.toml", "--ranks", "1")
    next(tmp_path.glob("case.sweep/*/report.json")).write_text(report)
    assert "1 points, 1 to run" in sweep("case.toml", "--ranks", "1").stderr
    assert rows_in(tmp_path / "case.sweep")[0]["status"] == "converged"


def test_an_expression_is_no_formula_to_a_spreadsheet(sweep, tmp_path):
    sweep("case.toml", "--ranks", "1", "--vary", "equation.source=-x*y,-1e-3")
    folder = tmp_path / "case.sweep"
    assert [row["equation.source"] for row in rows_in(folder)] == ["'-x*y", "-1e-3"]
    assert json.loads((folder / "sweep.json").read_text())["results"][0][
        "equation.source"] == "-x*y"


def test_a_dry_run_prints_the_commands_and_writes_nothing(sweep, tmp_path):
    printed = sweep("case.toml", "--ranks", "2,8", "--slurm", "--dry-run").stdout.splitlines()
    assert len(printed) == 4
    assert "--ntasks=8" in printed[2] and " -n 8 " in printed[3]
    assert [path.name for path in tmp_path.iterdir()] == ["case.toml"]


@pytest.mark.parametrize("arguments, cause", [
    (["case.toml"], "--ranks"),
    (["absent.toml", "--ranks", "1"], "absent.toml"),
    (["case.toml", "--ranks", "1,0"], "'0'"),
    (["case.toml", "--ranks", "1", "--repeats", "0"], "--repeats"),
    (["case.toml", "--ranks", "2", "--tiles", "2x2"], "4 ranks"),
    (["case.toml", "--ranks", "1", "--vary", "solver.method"], "KEY=VALUE"),
    (["case.toml", "--ranks", "1", "--halolab", "./absent"], "./absent"),
])
def test_a_bad_command_line_is_refused_before_anything_runs(sweep, tmp_path, arguments, cause):
    assert cause in sweep(*arguments, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["case.toml"]


# As Slurm 22.05 words them. The private Slurm can neither limit memory nor lose a node at once.
@pytest.mark.parametrize("log, line, status", [
    ("slurm.txt", "*** JOB 7 ON n1 CANCELLED AT 2024-05-01T10:00:00 ***", "cancelled"),
    ("slurm.txt", "*** JOB 7 ON n1 CANCELLED AT 2024-05-01T10:00:00 DUE TO PREEMPTION ***",
     "preempted"),
    ("slurm.txt", "*** JOB 7 ON n1 CANCELLED AT 2024-05-01T10:00:00 DUE TO NODE FAILURE, SEE "
     "SLURMCTLD LOG FOR DETAILS ***", "node-failure"),
    ("log.txt", "Detected 1 oom-kill event(s) in StepId=7.0.", "out-of-memory"),
    ("log.txt", "something else", "interrupted")])
def test_a_job_that_slurm_stopped_is_named_and_left_alone(sweep, tmp_path, log, line, status):
    arguments = ["case.toml", "--ranks", "1"]
    sweep(*arguments, "--launcher", "false", code=1)
    (point,) = tmp_path.glob("case.sweep/1-*")
    (point / "report.json").write_text('{"status": "interrupted"}')
    (point / "slurm.txt").touch()
    (point / log).write_text(f"slurmstepd: error: {line}\n")
    said = sweep(*arguments, "--launcher", sys.executable, code=1,
                 env={"PATH": path_without_slurm(tmp_path)}).stderr
    assert "0 to run" in said and line in said
    assert rows_in(tmp_path / "case.sweep")[0]["status"] == status


def path_without_slurm(folder):
    (folder / "bin").mkdir()
    (folder / "bin/python3").symlink_to(sys.executable)
    (folder / "bin/cksum").symlink_to(shutil.which("cksum"))
    return str(folder / "bin")
