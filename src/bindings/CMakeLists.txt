file(GLOB sources CONFIGURE_DEPENDS c/*.cpp)
add_library(halolab_c SHARED ${sources})
add_library(halolab::c ALIAS halolab_c)
add_dependencies(halolab_bindings halolab_c)
halolab_compile_options(halolab_c)
halolab_optimise_lightly(halolab_c)
target_compile_definitions(halolab_c PRIVATE HALOLAB_VERSION="${PROJECT_VERSION}")
target_include_directories(halolab_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(halolab_c PRIVATE halolab_from_input INTERFACE $<BUILD_INTERFACE:MPI::MPI_CXX>)
# All else stays inside, so that it cannot clash with the caller's own Kokkos or {fmt}.
target_link_options(halolab_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
set_target_properties(halolab_c PROPERTIES EXPORT_NAME c INSTALL_RPATH_USE_LINK_PATH ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT SKBUILD)  # a wheel cannot hold links
  set_target_properties(halolab_c PROPERTIES SOVERSION 0)
endif()

if(MPI_Fortran_HAVE_F08_MODULE)
  add_library(halolab_fortran STATIC fortran/c_interface.f90 fortran/arrays.f90 fortran/halolab.f90)
  add_library(halolab::fortran ALIAS halolab_fortran)
  add_dependencies(halolab_bindings halolab_fortran)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
  target_compile_options(halolab_fortran PRIVATE
    "$<$<Fortran_COMPILER_ID:GNU>:-std=f2018;-Wall;-Wextra;$<$<BOOL:${HALOLAB_WERROR}>:-Werror>>")
  target_include_directories(halolab_fortran PUBLIC $<BUILD_INTERFACE:${modules}>)
  target_link_libraries(halolab_fortran PUBLIC halolab_c MPI::MPI_Fortran)
  set_target_properties(halolab_fortran PROPERTIES EXPORT_NAME fortran
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
endif()

# The package is importable from python/ in the build folder.
if(pybind11_FOUND)
  set(package ${PROJECT_BINARY_DIR}/python/halolab)
  file(GLOB sources CONFIGURE_DEPENDS python/*.cpp)
  pybind11_add_module(halolab_python NO_EXTRAS ${sources})
  target_include_directories(halolab_python PRIVATE .. c)
  halolab_host_compile_options(halolab_python)
  halolab_optimise_lightly(halolab_python)
  target_link_libraries(halolab_python PRIVATE halolab_c fmt::fmt)
  add_dependencies(halolab_bindings halolab_python)
  set_target_properties(halolab_python PROPERTIES OUTPUT_NAME _native
    LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS python/halolab/*.py* python/halolab/py.typed)
  foreach(module IN LISTS modules)
    get_filename_component(name ${module} NAME)
    configure_file(${module} ${package}/${name} COPYONLY)
  endforeach()
endif()
