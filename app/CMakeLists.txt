file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  add_executable(halolab_program ${sources})
  halolab_compile_options(halolab_program)
  target_link_libraries(halolab_program PRIVATE halolab_study CLI11::CLI11)
  set_target_properties(halolab_program PROPERTIES
    OUTPUT_NAME halolab RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
