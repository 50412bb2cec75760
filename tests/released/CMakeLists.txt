# The project of somebody who wrote a program against a release.
cmake_minimum_required(VERSION 3.21)
project(released LANGUAGES CXX)

find_package(halolab 0.1 REQUIRED)
add_executable(example 0.1.0/library.cpp)
target_link_libraries(example PRIVATE halolab::halolab)
