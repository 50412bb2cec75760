# shellcheck shell=bash
# conda-forge's Open MPI and its HDF5, in a folder of their own that is never put on PATH.

# install_open_mpi FOLDER
install_open_mpi() {
  [[ ! -x $1/bin/h5pcc ]] || return 0
  have micromamba || die "micromamba is missing; it installs Open MPI from conda-forge"
  say "installing conda-forge's Open MPI and HDF5 in $1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    openmpi=5 'hdf5=2=mpi_openmpi*' >&2
}

# The tests start more ranks than there are cores, several jobs at once, and perhaps as root. They
# also keep off the network.
suit_open_mpi_to_tests() {
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  export PRTE_MCA_hwloc_default_binding_policy=none
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm OMPI_MCA_osc=^ucx
}
