# One test for each fuzz target, which replays its corpus and needs no clang. The targets share one
# file, so that their headers are compiled once, and each takes its own name there.
file(GLOB fuzz_targets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_fuzz.cpp)
set(replays "#include \"fuzz/replay.h\"\n")
foreach(file IN LISTS fuzz_targets)
  cmake_path(GET file STEM stem)
  string(REGEX REPLACE "_fuzz$" "" name ${stem})
  string(
    APPEND
    replays
    "#define LLVMFuzzerTestOneInput ${stem}\n"
    "#include \"fuzz/${stem}.cpp\"\n"
    "#undef LLVMFuzzerTestOneInput\n"
    "TEST(Corpus, ${name}) { talus::testing::replay_corpus(\"${name}\", ${stem}); }\n")
endforeach()
file(CONFIGURE OUTPUT fuzz_replays.cpp CONTENT "${replays}")

add_executable(fuzz_tests ${CMAKE_CURRENT_BINARY_DIR}/fuzz_replays.cpp)
talus_target_defaults(fuzz_tests)
target_link_libraries(fuzz_tests PRIVATE talus::jobs talus::viewer talus_test_support GDAL::GDAL)
talus_discover_tests(fuzz)
