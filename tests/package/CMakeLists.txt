# A user's project. It takes halolab from an installation, or from the git URL in HALOLAB_GIT.
cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES CXX)

if(HALOLAB_GIT)
  include(FetchContent)
  FetchContent_Declare(halolab GIT_REPOSITORY ${HALOLAB_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(halolab)
else()
  find_package(halolab 0.1 REQUIRED)
endif()

add_executable(example example.cpp)
target_link_libraries(example PRIVATE halolab::halolab)
