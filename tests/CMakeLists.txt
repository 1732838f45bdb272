find_package(GTest REQUIRED)
find_library(TALUS_RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

# Tests are not optimised: they compile several times faster, and the work is in the modules.
add_compile_options(-O0)
set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC}) # as the precompiled headers
talus_precompiled_headers(talus_test_headers gmock/gmock.h rapidcheck.h)
if(TALUS_PRECOMPILE)
  target_link_libraries(talus_test_headers PRIVATE GTest::gmock)
endif()

add_library(talus_test_support STATIC)
talus_target_defaults(talus_test_support)
talus_use_precompiled(talus_test_support talus_test_headers)
talus_add_sources(talus_test_support ${CMAKE_CURRENT_SOURCE_DIR}/support)
target_include_directories(talus_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(talus_test_support PUBLIC talus::archive fmt::fmt GTest::gmock GTest::gmock_main
                                                ${TALUS_RAPIDCHECK})

function(talus_discover_tests name)
  gtest_discover_tests(
    ${name}_tests
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    TEST_PREFIX ${name}.
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# One program for each module, linked to that module and its libraries alone.
get_property(modules GLOBAL PROPERTY TALUS_MODULES)
foreach(module IN LISTS modules)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${module}/*.cpp)
  if(NOT files)
    continue()
  endif()
  set(target ${module}_tests)
  add_executable(${target})
  talus_target_defaults(${target})
  talus_use_precompiled(${target} talus_test_headers)
  talus_add_sources(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${module})
  get_target_property(libraries talus_${module} TALUS_LIBRARIES)
  target_link_libraries(${target} PRIVATE talus::${module} talus_test_support ${libraries})
  if(module MATCHES "^(bake|buildings|cook|export|jobs|polygons|vectors|webmap)$")
    target_link_libraries(${target} PRIVATE GDAL::GDAL PkgConfig::geos)
  endif()
  talus_discover_tests(${module})
endforeach()

# Collision is tested in a real physics engine, through the example's own code.
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet)
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(runtime_tests PRIVATE PkgConfig::bullet)

# libtalus_runtime, beside the C++ runtime whose answers it must give.
add_executable(c_runtime_tests)
talus_target_defaults(c_runtime_tests)
talus_use_precompiled(c_runtime_tests talus_test_headers)
talus_add_sources(c_runtime_tests ${CMAKE_CURRENT_SOURCE_DIR}/c_api/runtime)
target_link_libraries(c_runtime_tests PRIVATE talus::c_runtime talus::runtime talus_test_support)
talus_discover_tests(c_runtime)

if(TALUS_TOOLS)
  # A second opinion on talus's own FBX and glTF readers.
  pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
  target_link_libraries(sources_tests PRIVATE PkgConfig::assimp)

  # A PNG decoder that is not talus's own.
  target_link_libraries(png_tests PRIVATE PkgConfig::spng)

  # A car for the tests of the command line to drive. Those run only on the release build.
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    add_executable(drive drive/drive.cpp)
    talus_target_defaults(drive)
    target_link_libraries(drive PRIVATE GDAL::GDAL nlohmann_json::nlohmann_json PkgConfig::assimp PkgConfig::bullet)
  endif()

  add_executable(c_api_tests c_api/c_api_test.cpp)
  talus_target_defaults(c_api_tests)
  target_link_libraries(c_api_tests PRIVATE talus::c talus_test_support)
  talus_discover_tests(c_api)

  include(fuzz/replay.cmake)
endif()
