"""Which MPI and HDF5 configuring takes, and which it refuses."""

import os
from pathlib import Path

import pytest

pytestmark = [pytest.mark.side_by_side, pytest.mark.skipif(
    not all(Path("/usr/bin", name).exists() for name in ("h5cc", "h5pcc.mpich")),
    reason="needs Debian's libhdf5-dev and libhdf5-mpich-dev")]


@pytest.fixture
def configure(build, tmp_path):
    def run(*options, path="/usr/bin", succeeds=True):
        return build.run(build.cached("CMAKE_COMMAND"), "-S", build.source, "-B",
                         tmp_path / "build", "-DHALOLAB_BUILD_BINDINGS=OFF", *options,
                         env={"PATH": path}, succeeds=succeeds)
    return run


def test_a_serial_hdf5_is_refused(configure):
    printed = configure("-DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5cc", succeeds=False)
    assert "This HDF5 is serial" in printed


def test_an_hdf5_for_another_mpi_is_refused(build, configure, tmp_path):
    # Debian's HDF5 for Open MPI cannot be installed without Open MPI taking over `mpiexec`, so this
    # library stands in for it. It uses the symbol that MPI_COMM_WORLD is in Open MPI.
    (tmp_path / "hdf5.c").write_text(
        "extern int ompi_mpi_comm_world; void* world(void) { return &ompi_mpi_comm_world; }")
    build.run("cc", "-shared", "-fPIC", "hdf5.c", "-o", "libhdf5.so", cwd=tmp_path)
    printed = configure(f"-DHDF5_C_LIBRARY_hdf5={tmp_path}/libhdf5.so", succeeds=False)
    assert "This HDF5 was built for another MPI" in printed


def test_an_hdf5_that_is_too_old_is_refused(configure, tmp_path):
    (tmp_path / "hdf5.h").touch()
    (tmp_path / "H5pubconf.h").write_text('#define H5_HAVE_PARALLEL 1\n#define H5_VERSION "1.10.6"')
    printed = configure(f"-DHDF5_C_INCLUDE_DIR={tmp_path}", "-DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON",
                        "-DHDF5_C_COMPILER_EXECUTABLE=/bin/false", succeeds=False)
    assert 'unsuitable version "1.10.6"' in printed


def test_debian_gets_mpich_by_name(configure, tmp_path):
    configure()
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    for program in ("mpicxx", "mpiexec", "h5pcc"):
        assert f"=/usr/bin/{program}.mpich\n" in cache


def test_an_mpi_from_a_module_comes_first(configure, tmp_path):
    module = tmp_path / "module/bin"
    module.mkdir(parents=True)
    for program in ("mpicxx", "mpiexec"):
        os.symlink(f"/usr/bin/{program}.mpich", module / program)
    configure(path=f"{module}:/usr/bin")
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    for program in ("mpicxx", "mpiexec"):
        assert f"={module / program}\n" in cache
