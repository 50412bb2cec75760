"""Sweeps on the Slurm that scripts/private-slurm starts."""

import csv
import json
import shutil
import sys

import pytest
from slurm_cluster import CASE, SCRIPTS, wait_until
from test_sweep_files import write_field
from test_sweep_scaling import LAND

SWEEP = [SCRIPTS / "halolab-sweep", "case.toml", "--ranks", "2"]
HELD = ["--slurm", "--no-wait", "--sbatch=--hold"]


@pytest.fixture
def cluster(slurm):
    slurm.env.update(slurm.choose())
    return slurm


@pytest.fixture
def rows(halolab):
    return lambda: json.loads((halolab.folder / "case.sweep/sweep.json").read_text())["results"]


def queued_jobs(cluster):
    return cluster("squeue", "--noheader", "--sort=i", "--format=%i").stdout.split()


def release(cluster):
    cluster("scontrol", "release", ",".join(queued_jobs(cluster)))
    wait_until(lambda: not queued_jobs(cluster))


def test_a_sweep_yields_its_csv_and_each_point_asks_for_its_own_tasks(halolab, cluster):
    folder = halolab.folder / "it's 100%j $HOME"
    sweep = [SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--folder", folder,
             "--ranks", "1,2,6", "--modes", "sendrecv,nonblocking"]
    cluster(*sweep, "--no-wait", "--sbatch=--hold")
    queue = cluster("squeue", "--noheader", "--format=%i %C").stdout.split()
    assert sorted(queue[1::2]) == ["1", "1", "2", "2", "6", "6"]
    assert "0 to run" in cluster(*sweep, "--no-wait").stderr

    cluster("scontrol", "release", ",".join(queue[::2]))
    assert "0 to run" in cluster(*sweep).stderr
    with open(folder / "sweep.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["ranks"] for row in rows] == ["1", "2", "6"] * 2
    assert {row["checksum"] for row in rows} == {halolab.report("run", "case.toml")["checksum"]}
    assert all(float(row["efficiency"]) > 0 for row in rows)


def test_a_sweep_goes_on_past_a_point_that_slurm_refuses(halolab, cluster):
    folder = halolab.folder / "back\\slash %j"
    cluster(SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--ranks", "1,64",
            "--folder", folder, code=1)
    results = json.loads((folder / "sweep.json").read_text())["results"]
    assert [row["status"] for row in results] == ["converged", "failed"]


def test_each_repeat_is_a_job_and_none_is_submitted_twice(cluster, rows):
    sweep = [SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--ranks", "1,2", "--repeats"]
    cluster(*sweep, "2", "--no-wait", "--sbatch=--hold")
    assert "2 to run" in cluster(*sweep, "3", "--no-wait", "--sbatch=--hold").stderr
    queue = cluster("squeue", "--noheader", "--sort=i", "--format=%i %C").stdout.split()
    assert queue[1::2] == ["1", "2"] * 3
    assert [row["status"] for row in rows()] == ["queued"] * 2

    cluster("scontrol", "release", ",".join(queue[::2]))
    assert "0 to run" in cluster(*sweep, "3").stderr
    assert [(row["status"], row["samples"]) for row in rows()] == [("converged", 3)] * 2


def test_an_input_that_is_edited_while_its_sweep_is_queued_changes_no_point(halolab, cluster, rows):
    original = CASE + '[decomposition]\ntiles = "2x1"\n'
    expected = halolab.report("run", halolab.write(original), ranks=2)
    cluster(*SWEEP, *HELD)
    halolab.write(original.replace("2x1", "1x2").replace("96, 80", "24, 20"))
    release(cluster)

    halolab.write(original)
    assert "0 to run" in cluster(*SWEEP, "--slurm").stderr
    assert [(row["tiles"], row["checksum"]) for row in rows()] == [("2x1", expected["checksum"])]


@pytest.mark.parametrize("changed", ["f.h5", "probe"])
def test_a_queued_job_does_not_run_with_other_data_or_another_program(
        halolab, cluster, rows, changed):
    write_field(halolab.folder / "f.h5", 1, shape=(80, 96))
    cluster.probe(f'exec {halolab.program} "$@"')
    sweep = [*SWEEP, "--set", 'equation.source={ file = "f.h5", dataset = "f" }']
    cluster(*sweep, *HELD)
    with open(halolab.folder / changed, "a") as file:
        file.write("\n")
    release(cluster)

    assert f"{changed} has changed" in cluster(*sweep, "--slurm", code=1).stderr
    assert [(row["status"], row["checksum"]) for row in rows()] == [("changed", None)]
    cluster(*sweep, "--slurm", "--retry")
    assert rows()[0]["status"] == "converged"


def test_a_point_that_meets_its_time_limit_says_so_until_it_is_retried(halolab, cluster, rows):
    cluster.probe(f'[ -e {halolab.folder}/hurry ] || sleep 600; exec {halolab.program} "$@"')
    cluster(*SWEEP, "--slurm", "--no-wait", "--sbatch=--time=1")
    (job,) = queued_jobs(cluster)
    point = halolab.folder / "case.sweep" / rows()[0]["folder"]
    wait_until((point / "log.txt").exists)
    # A limit is at least a minute, unless it is cut. Slurm looks at limits every 30 seconds.
    cluster("scontrol", "update", f"JobId={job}", "EndTime=now+2seconds")
    cluster.wait(job, "TIMEOUT")

    logs = {name: (point / name).read_text() for name in ("log.txt", "slurm.txt")}
    for flags in ["--slurm"], []:
        said = cluster(*SWEEP, *flags, code=1).stderr
        assert "0 to run" in said and "--retry" in said and not queued_jobs(cluster)
        assert rows()[0]["status"] == "time-limit"
    assert logs == {name: (point / name).read_text() for name in logs}

    (halolab.folder / "hurry").touch()
    cluster(*SWEEP, "--slurm", "--retry")
    assert rows()[0]["status"] == "converged"
    assert logs == {name: (point / "try-1" / name).read_text() for name in logs}


def test_a_queued_point_is_never_run_here_and_a_cancelled_one_stays_so(cluster, rows):
    cluster(*SWEEP, *HELD)
    assert "0 to run" in cluster(*SWEEP, "--retry").stderr
    assert rows()[0]["status"] == "queued"
    cluster("scancel", *queued_jobs(cluster))
    assert "0 to run" in cluster(*SWEEP, "--slurm", code=1).stderr
    assert rows()[0]["status"] == "cancelled"


def test_where_the_queue_cannot_be_asked_a_point_stays_queued(halolab, cluster, rows):
    cluster(*SWEEP, *HELD)
    (halolab.folder / "bin").mkdir()
    (halolab.folder / "bin/cksum").symlink_to(shutil.which("cksum"))
    said = cluster(sys.executable, *SWEEP, "--retry", "--launcher", shutil.which("true"),
                   env={"PATH": str(halolab.folder / "bin")}).stderr
    cluster("scancel", *queued_jobs(cluster))
    assert "0 to run" in said and "--retry" not in said
    assert rows()[0]["status"] == "queued"


def test_a_workload_with_land_drops_tiles_in_every_job(halolab, cluster, rows):
    halolab.write(LAND)
    cluster(*SWEEP, "--ranks", "1,3", "--slurm")
    assert [(row["status"], row["tiles"]) for row in rows()] == [
        ("completed", "1x1"), ("completed", "2x2")]
