# One libFuzzer program for each parser. scripts/fuzz builds and runs them.
add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(file IN LISTS programs)
  cmake_path(GET file STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${file})
  talus_target_defaults(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE talus::jobs talus::serve $<TARGET_NAME_IF_EXISTS:talus_viewer>
                                        fmt::fmt GDAL::GDAL)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
