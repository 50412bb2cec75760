"""The installed bindings, from projects that have one language and no C++."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

SAME_BITS = Path(__file__).parent / "same_bits"
RELEASED = Path(__file__).parents[1] / "released/0.1.0-d05fd69"
IN_PYTHON = """
import halolab, numpy as np
j, i = np.indices((24, 37))
result = halolab.solve(i - 2*j, x=(-0.5, 36.5), y=(-0.5, 23.5), coefficient=1 + i*j,
                       boundary={"left": {"value": 3}, "top": {"type": "neumann"}})
result.u.tofile("u.raw")
result.plot("u.png")
"""


@pytest.fixture
def make(build, prefix, tmp_path):
    def run(source, *options):
        printed = build.run("cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
                            "-DCMAKE_BUILD_TYPE=Release", *options)
        assert "CMake Warning" not in printed and "CXX" not in printed
        build.run("cmake", "--build", tmp_path)
    return run


@pytest.fixture(scope="module")
def bits_of_the_program(build, prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    build.run(prefix / "bin/halolab", "run", SAME_BITS / "case.toml", cwd=folder)
    with h5py.File(folder / "case.out.h5") as file:
        return file["u"][:]


@pytest.mark.parametrize("language, source", [("C", "solve.c"), ("Fortran", "solve.f90")])
def test_c_and_fortran_have_the_programs_bits(build, make, bits_of_the_program, tmp_path, language,
                                              source):
    make(SAME_BITS, f"-DLANGUAGE={language}", f"-DSOURCE={source}")
    assert build.run("./solve", cwd=tmp_path) == ""
    assert (tmp_path / "u.raw").read_bytes() == bits_of_the_program.tobytes()


def test_python_has_the_programs_bits(build, prefix, bits_of_the_program, tmp_path):
    build.run(sys.executable, "-c", IN_PYTHON, cwd=tmp_path,
              env={"PYTHONPATH": str(prefix / "lib/python3/dist-packages")})
    assert (tmp_path / "u.raw").read_bytes() == bits_of_the_program.tobytes()


@pytest.mark.parametrize("language, source", [("C", "program.c"), ("Fortran", "program.f90")])
def test_a_program_written_against_the_release_still_works(build, make, tmp_path, language, source):
    make(RELEASED, f"-DLANGUAGE={language}", f"-DSOURCE={source}")
    assert build.run(build.cached("MPIEXEC_EXECUTABLE"), "-n", "2", tmp_path / "program") == ""


def test_a_script_written_against_the_release_still_works(build, prefix, tmp_path):
    assert build.run(sys.executable, RELEASED / "program.py", cwd=tmp_path,
                     env={"PYTHONPATH": str(prefix / "lib/python3/dist-packages")}) == ""


def test_the_exchange_in_c(build, prefix, make, tmp_path):
    make(prefix / "share/doc/halolab/docs/examples", "-DLANGUAGES=C")
    printed = build.run(build.cached("MPIEXEC_EXECUTABLE"), "-n", "4", tmp_path / "exchange")
    assert printed.count("has 0 wrong cells") == 4


def test_the_cavity_in_fortran(build, prefix, make, tmp_path):
    make(prefix / "share/doc/halolab/docs/examples", "-DLANGUAGES=Fortran")
    printed = build.run(tmp_path / "cavity")
    assert build.run(build.cached("MPIEXEC_EXECUTABLE"), "-n", "2", tmp_path / "cavity") == printed
    # Fine grids give -0.1034 for this much-studied flow.
    assert float(printed.split()[-1]) == pytest.approx(-0.1034, rel=0.02)


def test_pip_installs_from_a_git_url(build, extra_python, repository, bits_of_the_program,
                                     tmp_path):
    # Optimising would take a minute more, and changes no bit. Nor do fewer units to compile.
    build.run(extra_python, "-m", "pip", "install", "--no-build-isolation", "--no-deps",
              "--no-index", "--no-cache-dir", "--target", tmp_path / "site",
              "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0",
              "-Ccmake.define.CMAKE_UNITY_BUILD_BATCH_SIZE=0", f"git+{repository.as_uri()}")
    shutil.rmtree(repository)
    build.run(extra_python, "-c", IN_PYTHON, cwd=tmp_path,
              env={"PYTHONPATH": str(tmp_path / "site")})
    np.testing.assert_array_equal(np.fromfile(tmp_path / "u.raw"), bits_of_the_program.ravel())
    assert (tmp_path / "u.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("languages", ["C", "CXX", "C CXX Fortran"])
def test_a_project_can_find_the_package_again_in_a_subdirectory(build, prefix, tmp_path, languages):
    find = "find_package(halolab 0.1 REQUIRED)\n"
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/CMakeLists.txt").write_text(find)
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.10)\nproject(twice LANGUAGES {languages})\n"
        f"{find}add_subdirectory(inner)\n")
    printed = build.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    assert "CMake Warning" not in printed
