set(commit ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(halolab_commit BYPRODUCTS ${commit}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit}
    -P ${PROJECT_SOURCE_DIR}/scripts/cmake/RecordCommit.cmake)
set_source_files_properties(${commit} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A command's folder has what it does, which the tests link too, and its flags, text and report.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "^textbook/")
set(speaks "^[^/]*$|^job/|/(command|progress|report|summary|[a-z_]*text)\\.cpp$")
set(doing ${sources})
list(FILTER doing EXCLUDE REGEX ${speaks})
list(FILTER sources INCLUDE REGEX ${speaks})

add_library(halolab_commands STATIC ${doing})
halolab_compile_options(halolab_commands)
halolab_record_flags(halolab_commands)
target_include_directories(halolab_commands PUBLIC .)
target_link_libraries(halolab_commands PUBLIC halolab_io)

add_executable(halolab_program ${sources} ${commit})
halolab_compile_options(halolab_program)
halolab_optimise_lightly(halolab_program)
target_link_libraries(halolab_program PRIVATE halolab_commands CLI11::CLI11)
set_target_properties(halolab_program PROPERTIES
  OUTPUT_NAME halolab RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Nothing of the library. textbook/CMakeLists.txt is for students, who build it on its own.
add_executable(halolab_textbook textbook/textbook.cpp)
halolab_compile_options(halolab_textbook)
target_link_libraries(halolab_textbook PRIVATE MPI::MPI_CXX Kokkos::kokkos hdf5::hdf5)
set_target_properties(halolab_textbook PROPERTIES
  OUTPUT_NAME halolab-textbook RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# For scripts/benchmark, which builds it.
add_executable(halolab_solve_loop EXCLUDE_FROM_ALL ../scripts/peers/solve_loop.cpp)
halolab_compile_options(halolab_solve_loop)
target_link_libraries(halolab_solve_loop PRIVATE halolab)
set_target_properties(halolab_solve_loop PROPERTIES
  OUTPUT_NAME solve_loop RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# For scripts/tune-smoother, which builds it, and for its test.
add_executable(halolab_tune_smoother ../scripts/tuner/problems.cpp ../scripts/tuner/tune_smoother.cpp)
halolab_compile_options(halolab_tune_smoother)
target_link_libraries(halolab_tune_smoother PRIVATE halolab fmt::fmt)
set_target_properties(halolab_tune_smoother PROPERTIES
  EXCLUDE_FROM_ALL $<NOT:$<BOOL:${HALOLAB_BUILD_TESTS}>>
  OUTPUT_NAME tune_smoother RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
