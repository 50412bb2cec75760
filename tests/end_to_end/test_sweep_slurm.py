"""The repeats of a sweep, on the Slurm that test_slurm.py starts."""

import json

from test_slurm import SCRIPTS, cluster_environment, slurm  # noqa: F401


def test_each_repeat_is_a_job_and_none_is_submitted_twice(halolab, slurm):  # noqa: F811
    def rows():
        return json.loads((halolab.folder / "case.sweep/sweep.json").read_text())["results"]

    sweep = [SCRIPTS / "halolab-sweep", "case.toml", "--slurm", "--ranks", "1,2", "--repeats"]
    slurm.env.update(slurm.choose())
    slurm(*sweep, "2", "--no-wait", "--sbatch=--hold")
    assert "2 to run" in slurm(*sweep, "3", "--no-wait", "--sbatch=--hold").stderr
    queue = slurm("squeue", "--noheader", "--sort=i", "--format=%i %C").stdout.split()
    assert queue[1::2] == ["1", "2"] * 3
    assert [row["status"] for row in rows()] == ["queued"] * 2

    slurm("scontrol", "release", ",".join(queue[::2]))
    assert "0 to run" in slurm(*sweep, "3").stderr
    assert [(row["status"], row["samples"]) for row in rows()] == [("converged", 3)] * 2
