"""How the job scripts start their ranks, and where."""

import os
import re
import shlex
import shutil
import sys

import pytest
from faults import preloading
from slurm_cluster import BOTH_NODES, LAUNCHERS, SCRIPTS

EXAMPLES = SCRIPTS.parent / "inputs"


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_solve_across_both_nodes_has_the_bits_of_a_serial_one(halolab, slurm, launcher):
    case = "case.toml", "--set", "solver.method=multigrid"
    job = slurm.submit("solve.sbatch", *case, "--json", "report.json", launcher=launcher)
    serial = halolab.report("run", *case, settings={"output.file": "serial.h5"})
    slurm.wait(job)
    report = slurm.report()
    assert (report["ranks"], report["checksum"]) == (4, serial["checksum"])
    assert report["slurm"] == {"job_id": job, "nodes": "node[1-2]"}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_comparison_across_both_nodes_has_the_bits_of_a_serial_one(halolab, slurm, launcher):
    arguments = ["case.toml", "--iterations", "4", "--repeats", "2",
                 "--modes", "nonblocking,sendrecv,persistent"]
    job = slurm.submit("compare.sbatch", *arguments, "--json", "report.json", launcher=launcher)
    serial = halolab.report("compare", *arguments)["results"][0]["checksum"]
    slurm.wait(job)
    assert [row["checksum"] for row in slurm.report()["results"]] == [serial] * 3


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script", ["solve.sbatch", "compare.sbatch"])
def test_the_ranks_have_all_the_cpus_of_their_job(slurm, script, launcher):
    slurm.probe('scontrol show step "$SLURM_JOB_ID.0"')
    job = slurm.submit(script, launcher=launcher)
    slurm.wait(job)
    cpus = [word for word in slurm.log(job).split() if word.startswith("CPUs=")]
    assert len(cpus) == 4 and all(int(word.removeprefix("CPUs=")) >= 4 for word in cpus)


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script, flags, ranks", [
    ("solve.sbatch", "", 4), ("solve.sbatch", "--nodes=2 --ntasks-per-node=3", 6),
    ("solve.sbatch", "--cpus-per-task=2", 2),
    ("compare.sbatch", "", 4), ("compare.sbatch", "--ntasks-per-node=3", 6)])
def test_a_job_has_the_ranks_that_were_asked_for(slurm, script, flags, ranks, launcher):
    slurm.probe("echo rank")
    job = slurm.submit(script, launcher=launcher, flags=flags.split())
    slurm.wait(job)
    assert slurm.log(job).splitlines().count("rank") == ranks


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("script, nodes", [("solve.sbatch", 1), ("compare.sbatch", 2)])
def test_two_ranks_get_two_cpus(slurm, script, nodes, launcher):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one CPU")
    brief = ["--iterations=1", "--repeats=1", "--modes=sendrecv"] if "compare" in script else []
    job = slurm.submit(script, "case.toml", *brief, "--json=report.json", launcher=launcher,
                       flags=[f"--nodes={nodes}", "--ntasks=2"])
    slurm.wait(job)
    first, second = (rank["thread_cpus"] for rank in slurm.report()["placement"])
    assert "waiting for a core" not in slurm.log(job), (first, second)


def test_the_ranks_of_a_job_notice_that_its_nodes_share_cores(slurm):
    if len(os.sched_getaffinity(0)) >= 8:
        pytest.skip("every rank has a CPU")
    slurm.wait(slurm.submit("solve.sbatch", "case.toml", "--set", "exchange.wait=auto",
                            "--json", "report.json", flags=["--ntasks=8"]))
    assert slurm.report()["wait"] == "poll"


@pytest.mark.parametrize("cpus_of_rank, places", [(2, "cores"), (64, "")])
def test_only_a_rank_that_is_bound_binds_its_threads(halolab, slurm, cpus_of_rank, places):
    halolab.write(f"#!/bin/sh\necho {cpus_of_rank}\n", "nproc").chmod(0o755)
    slurm.env["PATH"] = f"{halolab.folder}:{slurm.env['PATH']}"
    slurm.probe('echo "threads=$OMP_NUM_THREADS places=$OMP_PLACES"')
    job = slurm.submit("solve.sbatch", flags=["--ntasks=1", "--cpus-per-task=2"])
    slurm.wait(job)
    assert f"threads=2 places={places}" in slurm.log(job).splitlines()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_both_scripts_run_every_example(slurm, example):
    shutil.copytree(EXAMPLES, slurm.folder / "inputs")
    for maker in slurm.folder.glob(f"inputs/{example.stem}_*.py"):
        slurm(sys.executable, maker)
    case = [f"inputs/{example.name}", "--set", "exchange.wait=poll"]
    jobs = [slurm.submit("solve.sbatch", *case, flags=["--ntasks=2"]),
            slurm.submit("compare.sbatch", *case, "--iterations=1", "--repeats=1",
                         "--modes=sendrecv", flags=["--nodes=1", "--ntasks=2"])]
    for job in jobs:
        slurm.wait(job)


def test_a_lone_run_in_an_interactive_shell_is_not_taken_for_a_failed_launch(halolab, slurm):
    run = f"{shlex.quote(halolab.program)} run case.toml"
    halolab.write(f"""[ $SLURM_PROCID = 0 ] || exit 0
        {run} --json report.json
        srun --overlap --mpi=none sh -c {shlex.quote(run + '; true')} 2>nested.txt""", "typed.sh")
    slurm("script", "--quiet", "--return", "--command",
          "srun --mpi=none --ntasks=2 --pty sh typed.sh", "/dev/null")
    assert slurm.report()["ranks"] == 1
    assert "2 separate programs" in (halolab.folder / "nested.txt").read_text()


def test_plain_srun_is_refused_with_the_plugin_to_use(halolab, slurm):
    result = slurm("srun", "--mpi=none", *BOTH_NODES, halolab.program, "run", "case.toml", code=2)
    assert result.stderr.count("halolab: error:") == 1
    assert all(f"--mpi={plugin}" in result.stderr for plugin in ["pmi2", "pmix", "cray_shasta"])
    assert not list(halolab.folder.glob("*.h5"))


def test_a_hang_in_finalize_under_srun_ends_with_the_code_of_the_work(halolab, slurm):
    if slurm.open_mpi:
        pytest.skip("its launcher fails a rank that left without finalizing")
    fault = preloading(halolab, "faulty_rank", RANK_FAULT="1 hang MPI_Finalize 1")
    result = slurm("srun", "--mpi=pmi2", *BOTH_NODES, "env", *map("=".join, fault.items()),
                   halolab.program, "run", "case.toml", "--grace-time", "0.5")
    assert "The work is done" in result.stderr


@pytest.mark.parametrize("script", ["solve.sbatch", "compare.sbatch"])
def test_each_task_of_an_array_has_its_own_input_and_log(slurm, script):
    slurm.probe('echo "$@"')
    array = slurm.submit(script, "case-%a.toml", flags=["--array=3,7", "--nodes=1", "--ntasks=1"])
    for index in 3, 7:
        slurm.wait(f"{array}_{index}")
        log = slurm.log(slurm.show(f"{array}_{index}")["JobId"])
        assert re.findall(r"case-\S+", log) == [f"case-{index}.toml"]


def test_an_array_names_its_outputs_after_an_input_that_follows_options(slurm):
    slurm.probe('echo "$@"')
    array = slurm.submit("solve.sbatch", "--set", "constants.n=%a", "--quiet", "in/case.toml",
                         flags=["--array=3", "--nodes=1", "--ntasks=1"])
    slurm.wait(f"{array}_3")
    assert "output.file=case-3.out.h5 " in slurm.log(array)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_report_names_only_the_nodes_that_have_a_rank(halolab, slurm, launcher):
    start = slurm.choose(launcher).get("HALOLAB_LAUNCHER", "srun --mpi=pmi2")
    run = f"{shlex.quote(halolab.program)} run case.toml --json"
    one = "--nodes=1 --nodelist=node2 -n 2" if launcher == "srun" else "-n 2"
    halolab.write(f"#!/bin/sh\n{start} {one} {run} step.json\n{run} report.json\n", "job.sh")
    slurm.wait(slurm("sbatch", "--parsable", *BOTH_NODES, "job.sh").stdout.strip())
    assert slurm.report("step.json")["slurm"]["nodes"] == (
        "node2" if launcher == "srun" else "node1")
    assert slurm.report()["slurm"]["nodes"] == "node1"
