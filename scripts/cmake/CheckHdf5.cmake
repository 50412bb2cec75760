include(CheckCXXSymbolExists)

# An HDF5 for another MPI links without complaint and crashes at the first write. MPIs come in two
# binary families, Open MPI's and MPICH's, and a library built for the first names its symbols.
# Looking for those runs nothing, so it also works on login nodes that forbid MPI programs.
function(halolab_check_hdf5)
  get_target_property(library hdf5::hdf5 LOCATION)
  set(advice "Set HDF5_ROOT to a parallel HDF5 built for the MPI of ${MPI_CXX_COMPILER} \
(Debian: libhdf5-mpich-dev), and configure a fresh build folder.")
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX hdf5::hdf5)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

  # The header is asked, because FindHDF5 takes HDF5 2 for serial.
  check_cxx_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HALOLAB_HDF5_IS_PARALLEL)
  if(NOT HALOLAB_HDF5_IS_PARALLEL)
    message(FATAL_ERROR "This HDF5 is serial: ${library}\n${advice}")
  endif()

  check_cxx_symbol_exists(OPEN_MPI mpi.h HALOLAB_USES_OPEN_MPI)
  file(STRINGS "${library}" open_mpi_symbol REGEX "ompi_mpi_" LIMIT_COUNT 1)
  if(open_mpi_symbol AND NOT HALOLAB_USES_OPEN_MPI)
    message(FATAL_ERROR "This HDF5 was built for another MPI, Open MPI: ${library}\n${advice}")
  elseif(HALOLAB_USES_OPEN_MPI AND NOT open_mpi_symbol)
    message(FATAL_ERROR "This HDF5 was built for another MPI, not Open MPI: ${library}\n${advice}")
  endif()
endfunction()
