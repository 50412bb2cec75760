# shellcheck shell=bash
# Builds a preset. Sourced by the scripts beside this folder, which then have $root, the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# configure PRESET [CMAKE OPTION...]: says nothing unless something is wrong.
configure() {
  local preset=$1 python
  shift
  # The Python package is for an interpreter that has numpy.
  if python=$(python_with numpy 2>/dev/null); then
    set -- -DPython_EXECUTABLE="$(command -v "$python")" "$@"
  fi
  have cmake || die "cmake is missing"
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake --no-warn-unused-cli -S "$root" --preset "$preset" "$@" >/dev/null
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  cmake --build "$root/build/$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" \
    --target "${@:-all}" >&2
}

# The processors that this process may use. GNU's nproc would answer with OMP_NUM_THREADS.
cores() { env -u OMP_NUM_THREADS nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# How many to keep busy with tests. More ranks at once could fill a container's shared memory.
test_cores() { echo $(($(cores) < 4 ? $(cores) : 4)); }

# mpiexec_of PRESET: the launcher that belongs to the MPI of that build.
mpiexec_of() { sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$root/build/$1/CMakeCache.txt"; }

# Prints a Python with mpi4py, pyamg and pip's build tools, from conda-forge: Debian's mpi4py would
# bring Open MPI. It has the version of the package's Python, and uses Debian's MPICH.
python_with_extras() {
  local prefix=$root/build/python-extras version
  if [[ $(readlink "$prefix/lib/libmpi.so.12") != /usr/* ]]; then
    have micromamba || die "micromamba is missing; it installs mpi4py and pyamg from conda-forge"
    say "installing conda-forge's mpi4py and pyamg in $prefix"
    version=$("$(python_with numpy)" -c 'import sysconfig; print(sysconfig.get_python_version())')
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "python=$version" matplotlib-base mpi4py mpich pip pyamg pybind11 scikit-build-core >&2 ||
      return
    # All versions of MPICH share an ABI.
    ln -sf "/usr/lib/$(cc -print-multiarch)/libmpich.so.12" "$prefix/lib/libmpi.so.12"
  fi
  echo "$prefix/bin/python"
}
