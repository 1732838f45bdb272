# Builds the runtime's libraries for another system, as static ones, from their sources in SOURCES.
cmake_minimum_required(VERSION 3.25)
project(talus_libraries C CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_LIBDIR lib)

function(add_project package)
  file(GLOB folder ${SOURCES}/${package}-*/CMakeLists.txt)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder} ${package})
endfunction()

# plain_library(NAME FILES patterns... HEADERS patterns...), for those with no CMake project.
function(plain_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;HEADERS")
  file(GLOB files ${arg_FILES})
  file(GLOB headers ${arg_HEADERS})
  add_library(${name} STATIC ${files})
  list(TRANSFORM headers REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  target_include_directories(${name} PRIVATE ${folders})
  install(TARGETS ${name})
  install(FILES ${headers} TYPE INCLUDE)
  file(CONFIGURE OUTPUT lib${name}.pc CONTENT "Name: ${name}
Description: ${name}
Version: 0
Cflags: -I${CMAKE_INSTALL_PREFIX}/include
Libs: -L${CMAKE_INSTALL_PREFIX}/lib -l${name}
")
  install(FILES ${CMAKE_BINARY_DIR}/lib${name}.pc DESTINATION lib/pkgconfig)
endfunction()

set(FMT_INSTALL ON CACHE BOOL "")
add_project(fmtlib)
foreach(part CONTRIB EXAMPLES TESTS)
  set(HWY_ENABLE_${part} OFF CACHE BOOL "")
endforeach()
set(BUILD_TESTING OFF CACHE BOOL "")
add_project(highway)

plain_library(deflate FILES ${SOURCES}/libdeflate-*/lib/*.c ${SOURCES}/libdeflate-*/lib/*/*.c
              HEADERS ${SOURCES}/libdeflate-*/libdeflate.h)
plain_library(sqlite3 FILES ${SOURCES}/sqlite3-*/sqlite3.c HEADERS ${SOURCES}/sqlite3-*/sqlite3.h)
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION)
plain_library(xxhash FILES ${SOURCES}/xxhash-*/xxhash.c HEADERS ${SOURCES}/xxhash-*/xxhash.h)
plain_library(zstd FILES ${SOURCES}/libzstd-*/lib/common/*.c ${SOURCES}/libzstd-*/lib/*compress/*.c
              HEADERS ${SOURCES}/libzstd-*/lib/zstd*.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
