# shellcheck shell=bash
# Installs what a script needs. Sourced by the scripts beside this folder.

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# within SECONDS COMMAND...: tries until the command succeeds.
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# A script's help is the comment at its top.
show_help_if_asked() {
  [[ ${1-} == -h || ${1-} == --help ]] || return 0
  sed -n '1d; /^#/!q; s/^# \{0,1\}//p' "$0"
  exit 0
}

# The Debian 12 packages for one purpose.
packages_for() {
  case $1 in
    build) echo cmake ninja-build make g++ pkg-config mpich libmpich-dev libhdf5-mpich-dev \
      libtrilinos-kokkos-dev libfmt-dev libtomlplusplus-dev libmuparser-dev nlohmann-json3-dev \
      libcli11-dev libfftw3-dev gfortran python3-dev pybind11-dev ;;
    plot) echo python3 python3-h5py python3-matplotlib python3-numpy ;;
    test) echo git libgtest-dev libgmock-dev librapidcheck-dev libhdf5-dev python3-pytest \
      python3-pytest-xdist python3-xarray python3-netcdf4 python3-h5netcdf python3-pil \
      python3-scipy gdal-bin netcdf-bin time util-linux patch ;;
    lint) echo git clang-format clang-tidy shellcheck flake8 mypy ;;
    slurm) echo slurmctld slurmd slurm-client munge ;;
    hosts) echo iproute2 hostname mount util-linux ;;
    kokkos) echo xz-utils ;;
    benchmark) echo git time util-linux ;;
    *) die "no packages are listed for '$1'" ;;
  esac
}

# Prints those of the packages that are not installed.
missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) \
      == installed* ]] || echo "$package"
  done
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_be_root() { ((EUID == 0)) || { have sudo && { sudo -n true 2>/dev/null || sudo -v; }; }; }

# Installs the missing ones of these packages. Where it cannot, it names them and fails.
install_packages() {
  local missing
  if ! have apt-get; then
    say "this is not Debian, so nothing is installed. It needs the equivalents of: $*"
    return 1
  fi
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ! can_be_root; then
    say "without root, these Debian packages cannot be installed: ${missing[*]}"
    return 1
  fi
  say "installing Debian packages: ${missing[*]}"
  as_root apt-get update -qq || say "some package lists could not be updated"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need PURPOSE...: installs what it can. What it cannot may still come from a cluster's modules, so
# the script goes on, and CMake or the shell names whatever is really absent.
need() {
  local purpose more packages=()
  for purpose; do
    read -ra more <<<"$(packages_for "$purpose")"
    packages+=("${more[@]}")
  done
  install_packages "${packages[@]}" || say "going on with what is on this machine"
}

# Prints a Python that has these modules: the one on PATH, or else the distribution's.
python_with() {
  local python
  for python in python3 /usr/bin/python3; do
    if "$python" -c "import $(IFS=,; echo "$*")" 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  die "no Python here has all of these modules: $*"
}
