# Builds the textbook on its own, without halolab: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(textbook LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# halolab's own rules for finding a matching MPI and HDF5: where they are installed, and in a checkout.
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake ${PROJECT_SOURCE_DIR}/../../scripts/cmake)

include(PreferMpich)
halolab_prefer_mpich()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
include(CheckHdf5)
halolab_check_hdf5()

find_package(Kokkos REQUIRED)
include(MendKokkos)

add_executable(halolab-textbook textbook.cpp)
target_link_libraries(halolab-textbook PRIVATE MPI::MPI_CXX Kokkos::kokkos hdf5::hdf5)
