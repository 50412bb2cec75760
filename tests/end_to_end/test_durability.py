"""Files stay whole through kills and full disks."""

import os
import random
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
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


def on_a_small_disk(folder, script):
    """Runs a script on a file system of 1 MiB that no other process can see."""
    (folder / "disk").mkdir(exist_ok=True)
    mount = "mount -t tmpfs -o size=1m halolab disk && cd disk || exit 1"
    return subprocess.run(["sh", "-c", 'exec unshare --map-root-user --mount sh -c "$0"',
                           f"{mount}\n{script}"], cwd=folder, capture_output=True, text=True,
                          env={**os.environ, "UCX_TLS": "self,sm"}, timeout=60, check=False)


@pytest.mark.parametrize("ranks, setting, blamed", [
    (2, "output.write=parallel", OUTPUT), (2, "output.write=gather", OUTPUT),
    (1, "checkpoint.every_seconds=1e-6", CHECKPOINT)])
def test_a_full_disk_is_named_and_earlier_files_are_intact(halolab, ranks, setting, blamed):
    if on_a_small_disk(halolab.folder, "true").returncode != 0:
        pytest.skip("this user may not mount a private file system with unshare")
    launcher = shlex.split(os.environ.get("MPIEXEC", "mpiexec"))
    run = shlex.join([*launcher, "-n", str(ranks), halolab.program, "run", str(halolab.write(CASE)),
                      "--quiet", "--set", "checkpoint.every_seconds=0"])
    result = on_a_small_disk(halolab.folder, f"""
        {run} --set grid.cells=[32,32] --set solver.tolerance=1e-8 2>/dev/null
        cp -R . ../before
        {run} --set grid.cells=[512,512] --set {setting}
        echo $?
        cp -R . ../after""")
    assert result.stdout == "1\n"
    assert result.stderr == f"halolab: error: cannot write {blamed}: No space left on device\n"
    before, after = ({path.name: path.read_bytes() for path in (halolab.folder / copy).iterdir()}
                     for copy in ["before", "after"])
    assert {OUTPUT, CHECKPOINT} <= set(before)
    assert after == before
