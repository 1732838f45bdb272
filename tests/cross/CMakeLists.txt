# The programs that scripts/cross runs on each system, built against the installed runtime.
cmake_minimum_required(VERSION 3.25)
project(talus_cross C CXX)
find_package(talus REQUIRED COMPONENTS runtime c_runtime)
add_compile_options(-ffp-contract=off)

add_executable(answers answers.cpp)
target_link_libraries(answers PRIVATE talus::runtime)
add_executable(game_loop ../../examples/game_loop.c)
target_link_libraries(game_loop PRIVATE talus::c_runtime m)
install(TARGETS answers game_loop)
