cmake_minimum_required(VERSION 3.25)
project(
  talus
  VERSION 0.1.0
  DESCRIPTION "Terrain toolkit: any ground in, any engine out"
  LANGUAGES C CXX)

include(CMakeDependentOption)
include(GNUInstallDirs)

option(TALUS_TOOLS "Build everything; when off, only talus::runtime" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(TALUS_SQLITE "Build talus::runtime, which reads archives; when off, only talus::runtime_core"
                       ON "NOT TALUS_TOOLS" ON)
cmake_dependent_option(TALUS_HTTP "Build talus::http, which needs libcurl" OFF "NOT TALUS_TOOLS" ON)
option(TALUS_TESTS "Build the tests" OFF)
cmake_dependent_option(TALUS_BENCHMARKS "Build the benchmarks" OFF TALUS_TOOLS OFF)
cmake_dependent_option(TALUS_PYTHON "Build the Python module" OFF TALUS_TOOLS OFF)
cmake_dependent_option(TALUS_FUZZERS "Build the fuzzers, with clang" OFF TALUS_TOOLS OFF)
option(TALUS_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(TALUS_UNITY "Compile the files of each folder as one, which halves a cold build" ON)
option(TALUS_PRECOMPILE "Precompile the headers that most files include" OFF)
option(TALUS_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/dependencies.cmake)
include(cmake/module.cmake)
add_subdirectory(src)

if(TALUS_TOOLS)
  add_subdirectory(apps)
endif()
add_subdirectory(bindings)
if(TALUS_INSTALL)
  include(cmake/install.cmake)
endif()
if(TALUS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TALUS_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(TALUS_BENCHMARKS)
  add_subdirectory(bench)
endif()
