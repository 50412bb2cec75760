"""What `cmake --install` and FetchContent give to a user."""

import os
import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.side_by_side

EXAMPLE = Path(__file__).parent


def compile_and_run_example(build, folder, *options, source=EXAMPLE):
    printed = build.run("cmake", "--no-warn-unused-cli", "-S", source, "-B", folder,
                        *build.same("CMAKE_CXX_COMPILER"), *options)
    assert "CMake Warning" not in printed
    build.run("cmake", "--build", folder, "--parallel", "2")
    # The example checks its own answers.
    return build.run(build.cached("MPIEXEC_EXECUTABLE"), "-n", "2", folder / "example")


def test_scripts_run_builds_all_that_is_installed(build):
    if build.cached("CMAKE_GENERATOR") != "Ninja":
        pytest.skip("only Ninja tells what a target builds")
    script = (build.source / "scripts/run").read_text()
    targets = re.search("^build release (.*)", script, re.MULTILINE)[1].split()

    def built_by(*names):
        graph = build.run(build.cached("CMAKE_MAKE_PROGRAM"), "-C", build.folder, "-t", "graph",
                          *names)
        return set(re.findall('label="([^"]+)"', graph))

    rules = (build.folder / "cmake_install.cmake").read_text()
    folder = re.escape(build.cached("CMAKE_CACHEFILE_DIR"))
    installed = set(re.findall(f'"{folder}/([^"]+)"', rules)) & built_by("all")
    assert "bin/halolab" in installed
    assert installed - built_by(*targets) == set()


def test_the_installed_programs_solve_an_example_and_draw_it(build, prefix, tmp_path):
    example = prefix / "share/halolab/inputs/benchmark.toml"
    build.run(prefix / "bin/halolab", "run", example,
              "--set", "grid.cells=[64, 48]", "--set", "output.file=u.h5", cwd=tmp_path)
    build.run(prefix / "bin/halolab-plot", "u.h5", "-o", "u.png", cwd=tmp_path)
    assert (tmp_path / "u.png").read_bytes().startswith(b"\x89PNG")
    planned = build.run(prefix / "bin/halolab-sweep", example, "--ranks", "2", "--dry-run",
                        cwd=tmp_path, env={"HALOLAB": ""})
    assert str(prefix / "bin/halolab") in planned
    assert (prefix / "share/halolab/slurm/solve.sbatch").exists()


def test_the_installed_textbook_builds_on_its_own(build, prefix, tmp_path):
    lab = shutil.copytree(prefix / "share/halolab/textbook", tmp_path / "lab")
    printed = build.run("cmake", "-B", "build", *build.told_to_find_libraries(), cwd=lab)
    assert "CMake Warning" not in printed
    build.run("cmake", "--build", "build", cwd=lab)
    assert sorted(os.listdir(lab / "answers")) == sorted(
        os.listdir(build.source / "app/textbook/answers"))

    for program in (lab / "build/halolab-textbook", prefix / "bin/halolab-textbook"):
        printed = build.run(build.cached("MPIEXEC_EXECUTABLE"), "-n", "2", program,
                            "36", "24", "10", "nonblocking", "u.h5", cwd=tmp_path)
        # With another MPI's library, each rank would be alone and have the whole grid.
        assert printed.startswith("36x12 cells a tile")
        assert (tmp_path / "u.h5").read_bytes().startswith(b"\x89HDF")
        (tmp_path / "u.h5").unlink()


def test_nothing_installed_points_back_and_private_headers_stay_out(build, prefix):
    for path in prefix.rglob("*.cmake"):
        assert f"{build.source}/src" not in path.read_text()
        assert f"{build.folder}/" not in path.read_text()
    assert (prefix / "include/halolab/halolab.hpp").exists()
    assert not {"input", "from_input", "io"} & set(os.listdir(prefix / "include/halolab"))


def test_the_example_works_with_find_package(build, prefix, tmp_path):
    printed = compile_and_run_example(build, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "step 4: 1 iteration" in printed  # of the direct solve, so the package brought FFTW


def test_a_program_written_against_the_release_still_works(build, prefix, tmp_path):
    compile_and_run_example(build, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
                            source=EXAMPLE.parent / "released")


def test_the_example_works_with_fetch_content_and_needs_neither_hdf5_nor_fftw(
        build, repository, tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write("add_executable(methods methods.cpp)\n"
                    "target_link_libraries(methods PRIVATE halolab::halolab)\n")
    compile_and_run_example(
        build, tmp_path / "build", f"-DHALOLAB_GIT={repository.as_uri()}", "-DHALOLAB_USE_FFTW=OFF",
        *build.same("MPI_CXX_COMPILER", "Kokkos_DIR"), "-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON",
        "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", source=project)
    printed = build.run(tmp_path / "build/methods")
    assert re.fullmatch(r'auto: (\d+) multigrid: \1 direct: solver.method: "direct" needs FFTW.*',
                        printed), printed
