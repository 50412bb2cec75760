"""halolab-textbook against halolab's own Jacobi, and the answers to the exercises of lesson.md."""

import copy
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "app/textbook"
NX, NY, SWEEPS = 36, 24, 14  # the sweeps end half way through a wide halo
LONG_ROWS = (65536, 8, 2)  # 512 KiB a message, which no MPI buffers


def runner_of(program, halolab):
    """Runs another program as `halolab` would, and is cleaned up with it."""
    runner = copy.copy(halolab)
    runner.program = str(program)
    return runner


@pytest.fixture
def textbook(halolab):
    return runner_of(Path(halolab.program).with_name("halolab-textbook"), halolab)


@pytest.fixture
def expected(halolab):
    """The field and the residual of halolab's Jacobi, with the textbook's weight of 1."""
    report = halolab.report("run", halolab.inputs / "benchmark.toml", settings={
        "grid.cells": [NX, NY], "solver.method": "jacobi", "solver.omega": 1,
        "solver.tolerance": 0, "solver.max_iterations": SWEEPS, "output.file": "halolab.h5"})
    return halolab.dataset("halolab.h5", "u"), report["residual"]


def solve(program, ranks, mode="nonblocking"):
    """The cells of a tile, the largest residual with its i and j, and the field."""
    result = program(NX, NY, SWEEPS, mode, "textbook.h5", ranks=ranks)
    assert result.err == ""
    printed = re.fullmatch(r"(\S+) cells a tile, [0-9.]+ s\n"
                           r"largest residual (\S+) at i = (\d+), j = (\d+)\n", result.out)
    assert printed, result.out
    return printed[1], tuple(map(float, printed.groups()[1:])), program.dataset("textbook.h5", "u")


def assert_agrees(program, expected, ranks, tile, mode="nonblocking"):
    u, residual = expected
    its_tile, its_residual, its_u = solve(program, ranks, mode)
    assert its_tile == tile
    assert its_residual == pytest.approx((residual["max"], residual["i"], residual["j"]), rel=1e-11)
    np.testing.assert_allclose(its_u, u, rtol=0, atol=1e-13 * np.abs(u).max())


def assert_only_blocking_hangs(program, *problem):
    program(*problem, "nonblocking", ranks=2)
    process = program.start(*problem, "blocking", ranks=2)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(timeout=3)
    process.terminate()  # the launcher then ends its ranks, which SIGKILL would leave spinning
    assert "cells a tile" not in program.finish(process, code=None).out


@pytest.mark.parametrize("ranks, tile, mode", [
    (1, "36x24", "nonblocking"), (2, "36x12", "nonblocking"), (3, "36x8", "nonblocking"),
    (6, "18x8", "nonblocking"), (9, "12x8", "nonblocking"), (4, "18x12", "blocking")])
def test_it_agrees_with_halolab(textbook, expected, ranks, tile, mode):
    assert_agrees(textbook, expected, ranks, tile, mode)


def test_blocking_hangs_on_long_rows(textbook):
    assert_only_blocking_hangs(textbook, *LONG_ROWS)


@pytest.mark.parametrize("arguments, cause", [
    ("8 8 1", "usage: "),
    ("8 8 1 overlap", "usage: "),
    ("8 0 1 blocking", "from 1 to 1000000"),
    ("8 8 1e3 blocking", "from 1 to 1000000"),
    ("8 7 1 blocking", "equal tiles"),
    ("100000 100000 1 blocking", "over 2e9 cells"),
    ("8 8 1 blocking missing/u.h5", "cannot write")])
def test_bad_input_gets_one_message(textbook, arguments, cause):
    errors = textbook(*arguments.split(), ranks=2, code=2).err
    assert errors.count("halolab-textbook: ") == 1
    assert cause in errors


def run(*command):
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                            timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A student's copy, set up with the compiler and the libraries of the build under test."""
    program = Path(os.environ.get("HALOLAB", ROOT / "build/bin/halolab"))
    cache = program.resolve().parents[1] / "CMakeCache.txt"
    if not cache.exists():
        pytest.skip("needs the build folder of a program that is not installed")
    names = "CMAKE_CXX_COMPILER|MPI_CXX_COMPILER|Kokkos_DIR|HDF5_ROOT|HDF5_C_COMPILER_EXECUTABLE"
    same = re.findall(f"^(?:{names}):.*", cache.read_text(), re.MULTILINE)
    folder = shutil.copytree(SOURCE, tmp_path_factory.mktemp("lab") / "textbook")
    run("cmake", "-S", folder, "-B", folder / "build", *(f"-D{entry}" for entry in same),
        f"-DCMAKE_MODULE_PATH={ROOT}/scripts/cmake", "-DCMAKE_CXX_FLAGS_RELEASE=-O0")
    return folder


@pytest.fixture
def answer(lab, halolab):
    """Builds the textbook with these patches."""
    def build(*names):
        shutil.copyfile(SOURCE / "textbook.cpp", lab / "textbook.cpp")
        for name in names:
            run("patch", "--fuzz=0", lab / "textbook.cpp", lab / f"answers/{name}.patch")
        run("cmake", "--build", lab / "build", "--clean-first")
        return runner_of(lab / "build/halolab-textbook", halolab)
    return build


def test_ssend_hangs_on_a_small_grid(answer):
    assert_only_blocking_hangs(answer("1-ssend"), NX, NY, SWEEPS)


def test_sendrecv_completes_on_long_rows(answer, expected):
    program = answer("2-sendrecv")
    program(*LONG_ROWS, "blocking", ranks=2)
    assert_agrees(program, expected, 6, "18x8", "blocking")


def test_strips(answer, expected):
    assert_agrees(answer("3-strips"), expected, 4, "36x6")


def test_subarrays_made_of_vectors(answer, expected):
    assert_agrees(answer("4-vector"), expected, 6, "18x8")


def test_a_wide_halo_is_right_on_strips_and_wrong_where_four_tiles_meet(answer, expected):
    program = answer("5-wide-halo")
    assert_agrees(program, expected, 3, "36x8")
    error = np.abs(solve(program, 4)[2] - expected[0])
    j, i = np.unravel_index(error.argmax(), error.shape)
    assert error.max() > 1e-3 * np.abs(expected[0]).max()
    assert abs(i - NX / 2) <= 2 and abs(j - NY / 2) <= 2


def test_corners_mend_the_wide_halo(answer, expected):
    program = answer("5-wide-halo", "6-corners")
    assert_agrees(program, expected, 9, "12x8")
    assert_agrees(program, expected, 4, "18x12", "blocking")


def test_overlap(answer, expected):
    assert_agrees(answer("7-overlap"), expected, 9, "12x8")
