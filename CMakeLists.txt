cmake_minimum_required(VERSION 3.21)
project(halolab VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Halo-exchange mini-app and 2-D Poisson solver")

option(HALOLAB_BUILD_PROGRAMS "Build the halolab program as well as the library" ${PROJECT_IS_TOP_LEVEL})
option(HALOLAB_BUILD_TESTS "Build the tests" OFF)
option(HALOLAB_NATIVE "Tune for this CPU; the result may not run on another" ${PROJECT_IS_TOP_LEVEL})
option(HALOLAB_WERROR "Treat warnings as errors" OFF)
option(HALOLAB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(HALOLAB_KOKKOS_BACKEND "" CACHE STRING "Refuse a Kokkos without this back end: OPENMP, CUDA")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(scripts/cmake/Dependencies.cmake)
include(scripts/cmake/CompileOptions.cmake)

add_subdirectory(src)
if(HALOLAB_BUILD_PROGRAMS)
  add_subdirectory(app)
endif()
if(HALOLAB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
