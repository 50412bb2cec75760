"""Every command of docs/lesson.md, in the page's order, as a student would type it."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import matplotlib.image
import pytest

pytestmark = pytest.mark.side_by_side


def commands_of(page):
    """Each command, with the lines that the page says it prints, if it says so."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        block = block.replace("\\\n", "")
        if kind == "sh":
            yield from ((line, None) for line in block.splitlines())
        else:
            yield from (each.split("\n", 1) for each in re.split(r"(?m)^\$ ", block)[1:])


@pytest.fixture
def student(build, prefix, tmp_path):
    """An environment with halolab in its home, whose tools are those of the build under test."""
    (tmp_path / "halolab").symlink_to(prefix)
    cmake = shlex.quote(shutil.which("cmake"))
    options = shlex.join([*build.told_to_find_libraries(), "-DCMAKE_CXX_FLAGS_RELEASE=-O0"])
    tools = {"cmake": f'[ "$1" = --build ] || set -- "$@" {options}; exec {cmake}',
             "mpiexec": f"exec {shlex.quote(build.cached('MPIEXEC_EXECUTABLE'))}",
             "python3": f"exec {shlex.quote(sys.executable)}"}
    (tmp_path / "bin").mkdir()
    for name, command in tools.items():
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\n{command} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    return {**os.environ, "HOME": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
            "UCX_TLS": "self,sm"}


def type_in(command, folder, env):
    """What the command printed, and the folder in which it left the shell."""
    hangs = "# hangs" in command
    typed = f"timeout {3 if hangs else 300} bash -eo pipefail -c".split()
    done = subprocess.run([*typed, f"exec {command}" if hangs else f"{command}\npwd"], cwd=folder,
                          env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if hangs:
        assert done.returncode == 124 and "cells a tile" not in done.stdout, done.stderr
        return "", folder
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    *printed, after = done.stdout.splitlines(keepends=True)
    return "".join(printed), after.rstrip("\n")


def test_every_command_of_the_lab_does_what_the_page_says(build, student, tmp_path):
    page = (build.source / "docs/lesson.md").read_text()
    folder = tmp_path
    for command, promised in commands_of(page):
        printed, folder = type_in(command, folder, student)
        if promised:
            assert re.fullmatch(".*".join(map(re.escape, promised.split("..."))), printed), printed
    assert matplotlib.image.imread(tmp_path / "lab/u.png").shape[:2] == (64, 96)

    # The check and halolab's report, as the page shows them.
    check = re.search(r"largest residual ([\d.]+)e\+00 at i = (\d+), j = (\d+)", page)
    report = re.search(r'"max": ([\d.]+)\.\.\..*"i": (\d+),\s*"j": (\d+)', page, re.DOTALL)
    assert check.groups() == report.groups()
