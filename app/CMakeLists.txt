set(commit ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(halolab_commit BYPRODUCTS ${commit}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit}
    -P ${PROJECT_SOURCE_DIR}/scripts/cmake/RecordCommit.cmake)
set_source_files_properties(${commit} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The program itself only reads the command line. The tests link all the rest.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^textbook/")
set(flags ${sources})
list(FILTER flags INCLUDE REGEX "^[^/]*$|/command\\.cpp$")
list(REMOVE_ITEM sources ${flags})

add_library(halolab_commands STATIC ${sources} ${commit})
halolab_compile_options(halolab_commands)
halolab_record_flags(halolab_commands)
target_include_directories(halolab_commands PUBLIC .)
target_link_libraries(halolab_commands PUBLIC halolab_io)

function(halolab_add_program target name)
  add_executable(${target} ${ARGN})
  halolab_compile_options(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

halolab_add_program(halolab_program halolab ${flags})
halolab_optimise_lightly(halolab_program)
target_link_libraries(halolab_program PRIVATE halolab_commands CLI11::CLI11)

# Nothing of the library. textbook/CMakeLists.txt is for students, who build it on its own.
halolab_add_program(halolab_textbook halolab-textbook textbook/textbook.cpp)
target_link_libraries(halolab_textbook PRIVATE MPI::MPI_CXX Kokkos::kokkos hdf5::hdf5)

# For scripts/benchmark, which builds them.
halolab_add_program(halolab_solve_loop solve_loop EXCLUDE_FROM_ALL ../scripts/peers/solve_loop.cpp)
target_link_libraries(halolab_solve_loop PRIVATE halolab)
add_executable(halolab_fields_by_hand EXCLUDE_FROM_ALL ../scripts/peers/fields_by_hand.c)
target_link_libraries(halolab_fields_by_hand PRIVATE MPI::MPI_CXX)
target_compile_features(halolab_fields_by_hand PRIVATE c_std_11)
target_compile_options(halolab_fields_by_hand PRIVATE -Wall -Wextra -Wshadow
  $<$<BOOL:${HALOLAB_NATIVE}>:-march=native>)
set_target_properties(halolab_fields_by_hand PROPERTIES
  OUTPUT_NAME fields_by_hand RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TARGET halolab_c)
  add_executable(halolab_exchange_race EXCLUDE_FROM_ALL ../scripts/peers/exchange_race.cpp)
  halolab_host_compile_options(halolab_exchange_race)
  target_link_libraries(halolab_exchange_race PRIVATE halolab_c)
  target_compile_features(halolab_exchange_race PRIVATE cxx_std_20)
  set_target_properties(halolab_exchange_race PROPERTIES
    OUTPUT_NAME exchange_race RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# For scripts/tune-smoother, which builds it, and for its test.
halolab_add_program(halolab_tune_smoother tune_smoother
  ../scripts/tuner/problems.cpp ../scripts/tuner/tune_smoother.cpp)
target_link_libraries(halolab_tune_smoother PRIVATE halolab fmt::fmt)
set_property(TARGET halolab_tune_smoother PROPERTY EXCLUDE_FROM_ALL $<NOT:$<BOOL:${HALOLAB_BUILD_TESTS}>>)
