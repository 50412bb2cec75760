find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

if(Kokkos_ENABLE_CUDA)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)  # which nvcc does not have
endif()

add_library(halolab_test_main OBJECT support/main.cpp support/yield_when_idle.cpp)
halolab_compile_options(halolab_test_main)
# Optimising GoogleTest's macros takes far longer than running them. All tests inherit this.
# A test whose libraries add definitions may have to do without the precompiled header.
target_compile_options(halolab_test_main PUBLIC -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-error=invalid-pch>)
target_include_directories(halolab_test_main PUBLIC .)
target_link_libraries(halolab_test_main PUBLIC halolab fmt::fmt GTest::gmock rapidcheck
  ${CMAKE_DL_LIBS})
target_precompile_headers(halolab_test_main PRIVATE <Kokkos_Core.hpp> <fmt/format.h> <gmock/gmock.h>)

add_custom_target(unit_tests)

set(time_limit 180)
if(HALOLAB_SANITIZE)
  set(time_limit 600)
endif()

# One program for a folder of tests, and one CTest entry for each rank count.
function(halolab_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARY;RANKS")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  add_dependencies(unit_tests test_${folder})
  halolab_compile_options(test_${folder})
  target_link_libraries(test_${folder} PRIVATE halolab_test_main ${arg_LIBRARY})
  target_precompile_headers(test_${folder} REUSE_FROM halolab_test_main)
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${folder}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_${folder}>)
    set_tests_properties(${folder}.${ranks} PROPERTIES TIMEOUT ${time_limit} PROCESSORS ${ranks}
      LABELS unit ENVIRONMENT "UCX_TLS=self,sm;RC_PARAMS=seed=1")
  endforeach()
endfunction()

# Test problems, direct solutions and checks that loop over cells are worth optimising.
foreach(folder exchange solver)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/support/*.cpp)
  add_library(${folder}_support STATIC ${sources})
  halolab_compile_options(${folder}_support)
  target_include_directories(${folder}_support PRIVATE .)
  target_link_libraries(${folder}_support PRIVATE halolab fmt::fmt)
endforeach()
target_link_libraries(exchange_support PRIVATE GTest::gtest)

halolab_add_tests(mesh RANKS 1)
halolab_add_tests(measure RANKS 1)
halolab_add_tests(mpi RANKS 1 2 5)
halolab_add_tests(field RANKS 1 2 3 4 6 8)
halolab_add_tests(exchange RANKS 1 2 3 4 5 6 7 8 9 LIBRARY exchange_support)
# Ranks that share cores are slow, so these counts only hold the simulator to real exchanges.
set_property(TEST exchange.5 exchange.7 exchange.8 exchange.9 APPEND PROPERTY
  ENVIRONMENT GTEST_FILTER=*SimulatorAgrees*)
halolab_add_tests(solver RANKS 1 2 3 4 6 8 LIBRARY solver_support)
if(halolab_has_fftw)
  target_sources(test_solver PRIVATE solver/with_fftw/wisdom_test.cpp)
  target_include_directories(test_solver SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(test_solver PRIVATE ${FFTW_LIBRARY})
endif()
if(halolab_nvcc_flags)
  # Otherwise nvcc takes a std::vector of the direct solver's quadruple precision for device code.
  target_compile_options(solver_support PUBLIC "SHELL:-Xcudafe --no_host_device_initializer_list")
endif()
halolab_add_tests(api RANKS 1 3 4 6)
# Six ranks make the least Cartesian communicator that is neither a line nor a square.
set_property(TEST api.6 APPEND PROPERTY ENVIRONMENT GTEST_FILTER=CallersTiles.*)
if(HALOLAB_BUILD_BINDINGS)
  halolab_add_tests(bindings RANKS 1 3 LIBRARY halolab_c halolab_commands)
  add_dependencies(unit_tests halolab_bindings)
endif()
halolab_add_tests(handles RANKS 2 4 LIBRARY exchange_support)
halolab_add_tests(input RANKS 1 LIBRARY halolab_commands)
if(TARGET test_input)
  target_compile_definitions(test_input PRIVATE HALOLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()
halolab_add_tests(io RANKS 1 4 LIBRARY halolab_commands)
halolab_add_tests(commands RANKS 1 2 LIBRARY halolab_commands)
halolab_add_tests(workloads RANKS 1 2 3 4 6 LIBRARY halolab_commands)

# Faults that the end-to-end tests load in front of the MPI library.
foreach(faults counting_mpi faulty_mpi faulty_rank ticking_clock)
  add_library(${faults} MODULE faulty_mpi/${faults}.cpp)
  target_link_libraries(${faults} PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
  add_dependencies(unit_tests ${faults})
endforeach()

# They load this one where ranks share cores.
add_library(yield_when_idle MODULE support/yield_when_idle.cpp)
target_link_libraries(yield_when_idle PRIVATE ${CMAKE_DL_LIBS})
