find_package(benchmark REQUIRED)
find_package(embree 3 REQUIRED)

# Each .cpp file here is one program, bench_NAME; common/ holds what they share. Only
# scripts/bench builds them.
add_library(talus_bench_common STATIC EXCLUDE_FROM_ALL)
talus_target_defaults(talus_bench_common)
talus_add_sources(talus_bench_common ${CMAKE_CURRENT_SOURCE_DIR}/common)
target_include_directories(talus_bench_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(talus_bench_common PUBLIC talus::core fmt::fmt benchmark::benchmark embree)

add_custom_target(benchmarks)
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(file IN LISTS programs)
  cmake_path(GET file STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${file})
  talus_target_defaults(bench_${name})
  target_link_libraries(
    bench_${name} PRIVATE talus_bench_common talus::jobs $<TARGET_NAME_IF_EXISTS:talus_viewer>
                          GDAL::GDAL meshoptimizer::meshoptimizer)
  add_dependencies(benchmarks bench_${name})
endforeach()
