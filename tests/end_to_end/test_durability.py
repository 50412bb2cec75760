"""Files stay whole through kills and full disks."""

import fcntl
import json
import os
import random
import re
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
from faults import preloading
from numpy.testing import assert_array_equal

CASE = """
grid.cells = [256, 192]
equation.source = "1 + x*y"
solver = { method = "jacobi", tolerance = 0, max_iterations = 12, check_every = 2 }
checkpoint.every_seconds = 1e-6
output.fields = ["u", "residual", "flux"]
"""
OUTPUT, CHECKPOINT = "case.out.h5", "case.out.checkpoint.h5"


def datasets(path):
    with h5py.File(path) as file:
        return {name: file[name][:] for name in ["u", "residual", "flux_y", "history/residual"]}


def assert_whole(folder, expected):
    for name, values in datasets(folder / OUTPUT).items():
        assert_array_equal(values, expected[name])
    ElementTree.parse(folder / "case.out.xdmf")
    if (folder / CHECKPOINT).exists():
        with h5py.File(folder / CHECKPOINT) as file:
            assert file["u"][:].min() > 0 or file.attrs["iterations"] == 0


def drafts(folder, target="*"):
    return set(folder.glob(f".{target}.????????.partial"))


def wait_for_writing(process, folder, target):
    """Until there is a new draft of the target, larger than the trial made before a solve."""
    old = drafts(folder, target)
    deadline = time.monotonic() + 60
    while process.poll() is None:
        assert time.monotonic() < deadline
        with suppress(FileNotFoundError):
            if any(draft.stat().st_size > 1000 for draft in drafts(folder, target) - old):
                return
        time.sleep(0.0001)


def family(pid):
    """A process and its descendants, youngest first: a launcher gives ranks their own groups."""
    children = []
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [member for child in children for member in family(int(child))] + [pid]


def kill(process):
    for pid in family(process.pid) if process.poll() is None else []:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def test_fifty_kills_while_writing_harm_nothing(halolab):
    folder, case = halolab.folder, halolab.write(CASE)
    halolab("run", case)
    expected = datasets(folder / OUTPUT)
    moments = random.Random(5)
    caught_writing = set()
    for kill_number in range(50):
        target = moments.choice([OUTPUT, CHECKPOINT])
        ranks = 2 if kill_number % 4 == 0 else 1
        process = halolab.start("run", case, "--restart", ranks=ranks)
        wait_for_writing(process, folder, target)
        time.sleep(moments.uniform(0, 0.08) ** 2)
        kill(process)
        assert "halolab: error" not in halolab.finish(process, code=None).err
        assert_whole(folder, expected)
        assert len(drafts(folder)) <= 1
        if drafts(folder, target):
            caught_writing.add(target)
    assert caught_writing == {OUTPUT, CHECKPOINT}
    halolab("run", case, "--restart")
    assert_whole(folder, expected)
    assert {path.name for path in folder.iterdir()} == {"case.toml", OUTPUT, "case.out.xdmf"}


def test_two_jobs_that_write_the_same_files_both_finish(halolab):
    case = halolab.write(CASE)
    halolab("run", case)
    expected = datasets(halolab.folder / OUTPUT)
    for process in [halolab.start("run", case) for _ in range(2)]:
        halolab.finish(process)
    assert_whole(halolab.folder, expected)
    assert not drafts(halolab.folder)


def test_a_job_waits_while_another_puts_its_pair_of_files_in_place(halolab):
    folder, case = halolab.folder, halolab.write(CASE)
    with open(folder / f".{OUTPUT}.renaming.lock", "w") as other_job:
        fcntl.lockf(other_job, fcntl.LOCK_EX)
        process = halolab.start("run", case)
        wait_for_writing(process, folder, OUTPUT)
        time.sleep(0.5)
        assert not (folder / OUTPUT).exists()
        for name in [OUTPUT, "case.out.xdmf"]:
            (folder / name).write_text("the other job's")
    halolab.finish(process)
    shape = ElementTree.parse(folder / "case.out.xdmf").find(".//Attribute/DataItem")
    assert shape.get("Dimensions") == "{} {}".format(*halolab.dataset(OUTPUT, "u").shape)


def test_a_short_run_keeps_a_checkpoint_that_got_further(halolab):
    case = halolab.write(CASE)
    halolab("run", case, settings={"solver.tolerance": 1e-9, "solver.max_iterations": 20}, code=3)
    assert halolab.report("run", case)["status"] == "completed"
    longer = halolab.report("run", case, "--restart", settings={"solver.max_iterations": 22})
    assert longer["restarted_at"] == 20


def test_a_write_ends_when_mpi_io_locks_the_whole_file(halolab):
    """As Open MPI does on NFS. Other MPIs ignore the setting."""
    case = halolab.write(CASE)
    serial = halolab.report("run", case, settings={"output.file": "serial.h5"})
    halolab("run", case, ranks=2, settings={"exchange.wait": "block"},
            env={"OMPI_MCA_io": "ompio", "OMPI_MCA_fs_ufs_lock_algorithm": "2"})
    assert_whole(halolab.folder, datasets(halolab.folder / serial["output"]))


def on_a_small_disk(folder, script):
    """Runs a script on a file system of 1 MiB that no other process can see."""
    (folder / "disk").mkdir(exist_ok=True)
    mount = "mount -t tmpfs -o size=1m halolab disk && cd disk || exit 1"
    return subprocess.run(["sh", "-c", 'exec unshare --map-root-user --mount sh -c "$0"',
                           f"{mount}\n{script}"], cwd=folder, capture_output=True, text=True,
                          env={**os.environ, "UCX_TLS": "self,sm", "TMPDIR": str(folder)},
                          timeout=60, check=False)


@pytest.fixture
def run_command(halolab):
    """The shell's command for CASE on two ranks."""
    if on_a_small_disk(halolab.folder, "true").returncode != 0:
        pytest.skip("this user may not mount a private file system with unshare")
    return shlex.join([*halolab.launcher, "-n", "2", halolab.program, "run",
                       str(halolab.write(CASE)), "--quiet", "--set", "checkpoint.every_seconds=0"])


def messages(result):
    return [line for line in result.stderr.splitlines() if line.startswith("halolab: ")]


@pytest.mark.parametrize("settings, blamed", [
    ("output.write=parallel", OUTPUT), ("output.write=gather", OUTPUT),
    (f"solver.tolerance=1e-8 --set output.file= --set checkpoint.file={CHECKPOINT}", CHECKPOINT)])
def test_a_full_disk_is_named_and_earlier_files_are_intact(halolab, run_command, settings, blamed):
    result = on_a_small_disk(halolab.folder, f"""
        {run_command} --set grid.cells=[32,32] --set solver.tolerance=1e-8 2>/dev/null
        cp -R . ../before
        {run_command} --set grid.cells=[512,512] --set {settings} --json ../report.json
        echo $?
        cp -R . ../after""")
    assert result.stdout == "1\n"
    report = json.loads((halolab.folder / "report.json").read_text())
    [error] = report["errors"]
    assert re.match(rf"cannot write {blamed[:-3]}(\.\w+)?\.h5: No space left on device", error)
    assert messages(result)[-1] == f"halolab: error: {error}"
    rescued = report["output" if blamed == OUTPUT else "checkpoint"]
    assert Path(rescued).parents[1] == halolab.folder and rescued in error  # which is $TMPDIR
    if blamed == OUTPUT:
        assert report["checkpoint"] is None
        halolab("run", "case.toml", settings={"grid.cells": "[512,512]"})
        assert_array_equal(halolab.dataset(report["output"], "u"), halolab.dataset(OUTPUT, "u"))
    before, after = ({path.name: path.read_bytes() for path in (halolab.folder / copy).iterdir()}
                     for copy in ["before", "after"])
    assert {OUTPUT, CHECKPOINT} <= set(before)
    assert after == before


def test_u_alone_is_written_where_the_other_fields_do_not_fit(halolab, run_command):
    result = on_a_small_disk(halolab.folder, f"""
        {run_command} --json report.json
        echo $?
        cp -R . ../after""")
    assert result.stdout == "1\n"
    assert messages(result)[-1].endswith(f"u was saved in {OUTPUT}, without residual, flux")
    after = halolab.folder / "after"
    assert json.loads((after / "report.json").read_text())["output"] == OUTPUT
    shown = ElementTree.parse(after / "case.out.xdmf").findall(".//Attribute")
    assert [field.get("Name") for field in shown] == ["u"]
    halolab("run", "case.toml")
    assert_array_equal(halolab.dataset(after / OUTPUT, "u"), halolab.dataset(OUTPUT, "u"))


@pytest.mark.parametrize("tolerance, code, fault", [
    (0, 0, ""), (1e-8, 3, ""), (0, 0, "0 lack fallocate 1")])  # as NFS 3 does
def test_checkpoints_on_a_full_disk_cost_neither_solve_nor_output(
        halolab, run_command, tolerance, code, fault):
    variables = preloading(halolab, "faulty_rank", RANK_FAULT=fault) if fault else {}
    env = shlex.join(["env", *(f"{name}={value}" for name, value in variables.items())])
    large = {"grid.cells": "[512,512]", "solver.tolerance": tolerance}
    flags = " ".join(f"--set {key}={value}" for key, value in large.items())
    result = on_a_small_disk(halolab.folder, f"""
        {env} {run_command} {flags} --set checkpoint.every_seconds=1e-6 --json - \\
            --set checkpoint.file={CHECKPOINT} --set output.file=../{OUTPUT}""")
    assert result.returncode == code, result.stderr
    assert [line for line in messages(result) if "No space" in line] == [
        f"halolab: warning: cannot write {CHECKPOINT}: No space left on device; "
        "going on without this checkpoint"]
    assert json.loads(result.stdout)["checkpoint"] is None
    halolab("run", "case.toml", settings={**large, "output.file": "roomy.h5"}, code=code)
    assert_whole(halolab.folder, datasets(halolab.folder / "roomy.h5"))
