function(halolab_sources result)
  list(TRANSFORM ARGN REPLACE "(.+)" "halolab/\\1/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The library: exchanges and solvers, which need only MPI and Kokkos.
halolab_sources(sources mesh measure mpi field exchange solver api)
add_library(halolab STATIC ${sources})
add_library(halolab::halolab ALIAS halolab)
halolab_compile_options(halolab)
target_compile_features(halolab PUBLIC cxx_std_20)
target_include_directories(halolab PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(halolab PUBLIC MPI::MPI_CXX Kokkos::kokkos PRIVATE fmt::fmt Threads::Threads)
set_target_properties(halolab PROPERTIES POSITION_INDEPENDENT_CODE ON)

# What the program adds: input files, HDF5 and the studies behind its commands.
halolab_sources(sources input io study)
if(HALOLAB_BUILD_PROGRAMS AND sources)
  add_library(halolab_study STATIC ${sources})
  halolab_compile_options(halolab_study)
  halolab_record_flags(halolab_study)
  target_compile_definitions(halolab_study PUBLIC HALOLAB_VERSION="${PROJECT_VERSION}")
  target_link_libraries(halolab_study PUBLIC halolab fmt::fmt hdf5::hdf5 hdf5::hdf5_hl
    tomlplusplus::tomlplusplus muparser::muparser nlohmann_json::nlohmann_json)
endif()
