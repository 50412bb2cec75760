# shellcheck shell=bash
# Builds a preset. Sourced by the scripts beside this folder, which then have $root, the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# configure PRESET [CMAKE OPTION...]: says nothing unless something is wrong.
configure() {
  local preset=$1
  shift
  have cmake || die "cmake is missing"
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake -S "$root" --preset "$preset" "$@" >/dev/null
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

# mpiexec_of PRESET: the launcher that belongs to the MPI of that build.
mpiexec_of() { sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$root/build/$1/CMakeCache.txt"; }
