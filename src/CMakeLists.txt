function(halolab_sources result)
  list(TRANSFORM ARGN REPLACE "(.+)" "halolab/\\1/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The library: exchanges and solvers, which need only MPI and Kokkos, and FFTW for a direct solve.
halolab_sources(sources mesh measure mpi field exchange solver session api)
if(halolab_has_fftw)
  list(FILTER sources EXCLUDE REGEX direct/without_fftw.cpp)
else()
  list(FILTER sources EXCLUDE REGEX direct/fourier.cpp)
endif()
add_library(halolab STATIC ${sources})
add_library(halolab::halolab ALIAS halolab)
if(HALOLAB_REHEARSE_GPU)
  # The kernels whose work could depend on the medium report their steps: see field/rehearsal.hpp.
  list(FILTER sources INCLUDE REGEX "aggregation/(graph_level|listed_links|segmented_sum|transfer)")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-pc)
endif()
halolab_compile_options(halolab)
target_compile_features(halolab PUBLIC cxx_std_20)
target_include_directories(halolab PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(halolab PUBLIC MPI::MPI_CXX Kokkos::kokkos PRIVATE fmt::fmt Threads::Threads)
if(halolab_has_fftw)
  target_include_directories(halolab SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(halolab PRIVATE ${FFTW_LIBRARY})
endif()
set_target_properties(halolab PROPERTIES POSITION_INDEPENDENT_CODE ON)

# From the keys of an input to a problem, for the program and the bindings alike.
if(HALOLAB_BUILD_PROGRAMS OR HALOLAB_BUILD_BINDINGS)
  # Input needs no Kokkos, which keeps toml++ away from nvcc, which cannot compile it.
  halolab_sources(sources input)
  add_library(halolab_input OBJECT ${sources})
  halolab_host_compile_options(halolab_input)
  target_include_directories(halolab_input PRIVATE .)
  target_link_libraries(halolab_input PUBLIC MPI::MPI_CXX fmt::fmt tomlplusplus::tomlplusplus
    muparser::muparser)

  halolab_sources(sources from_input)
  add_library(halolab_from_input STATIC ${sources})
  halolab_compile_options(halolab_from_input)
  target_link_libraries(halolab_from_input PUBLIC halolab halolab_input)
  set_target_properties(halolab_input halolab_from_input PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# What the program adds: its files.
if(HALOLAB_BUILD_PROGRAMS)
  halolab_sources(sources io)
  add_library(halolab_io STATIC ${sources})
  halolab_compile_options(halolab_io)
  target_compile_definitions(halolab_io PUBLIC HALOLAB_VERSION="${PROJECT_VERSION}")
  target_link_libraries(halolab_io PUBLIC halolab_from_input hdf5::hdf5 hdf5::hdf5_hl
    nlohmann_json::nlohmann_json)
endif()

add_custom_target(halolab_bindings)  # those that can be built here
if(HALOLAB_BUILD_BINDINGS)
  add_subdirectory(bindings)
endif()
