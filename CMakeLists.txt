cmake_minimum_required(VERSION 3.22)
project(kalta VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Finds what repeats and what is unusual in time series")

option(KALTA_CUDA "Build the CUDA back end when nvcc is found" ON)
option(KALTA_PYTHON "Build the extension of the Python package" OFF)
option(KALTA_UNITY_BUILD "Compile the files of each folder as one" ON)
option(KALTA_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/layers.cmake)
include(cmake/rpath.cmake)
include(cmake/unity.cmake)

add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(compat)

if(KALTA_PYTHON)
  add_subdirectory(python)
endif()

if(KALTA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
  add_subdirectory(fuzz)
endif()

include(cmake/install.cmake)
