# Debian can hold several MPIs, and installing any package that needs Open MPI hands it the plain
# names `mpicxx`, `mpiexec` and `h5pcc`. So where those would be used, ask for MPICH's by name.
# An MPI from a module, a prefix, a compiler wrapper or a cache variable is left alone.
function(halolab_prefer_mpich)
  get_filename_component(compiler "${CMAKE_CXX_COMPILER}" NAME)
  if(MPI_CXX_COMPILER OR MPIEXEC_EXECUTABLE OR DEFINED MPI_EXECUTABLE_SUFFIX OR MPI_HOME OR MPI_ROOT
     OR DEFINED ENV{MPI_HOME} OR DEFINED ENV{MPI_ROOT} OR DEFINED ENV{I_MPI_ROOT}
     OR compiler MATCHES "^(mpi|CC$)")
    return()
  endif()
  find_program(first_mpicxx mpicxx NO_CACHE)
  if(NOT first_mpicxx MATCHES "^(/usr)?/bin/" OR NOT EXISTS /usr/bin/mpicxx.mpich)
    return()
  endif()
  set(MPI_EXECUTABLE_SUFFIX .mpich CACHE STRING "Which of Debian's MPIs to use")

  find_program(first_h5pcc h5pcc NO_CACHE)
  if(first_h5pcc MATCHES "^(/usr)?/bin/" AND EXISTS /usr/bin/h5pcc.mpich
     AND NOT HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT})
    set(HDF5_C_COMPILER_EXECUTABLE /usr/bin/h5pcc.mpich CACHE FILEPATH "HDF5's compiler wrapper")
  endif()
endfunction()
