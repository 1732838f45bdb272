# A project of its own, as yours would be. It uses an installed talus, or with
# -DTALUS_GIT_URL=... fetches one and builds only the runtime.
cmake_minimum_required(VERSION 3.25)
project(talus_examples C CXX)

if(TALUS_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(talus GIT_REPOSITORY ${TALUS_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(talus)
else()
  find_package(talus REQUIRED COMPONENTS runtime c c_runtime)
endif()

add_executable(game_loop game_loop.cpp)
target_link_libraries(game_loop PRIVATE talus::runtime)

add_executable(queries queries.c)
target_link_libraries(queries PRIVATE talus::c m)

add_executable(c_game_loop game_loop.c)
target_link_libraries(c_game_loop PRIVATE talus::c_runtime m)

find_package(Bullet QUIET)
if(BULLET_FOUND)
  add_executable(bullet bullet.cpp)
  target_include_directories(bullet SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(bullet PRIVATE talus::runtime ${BULLET_LIBRARIES})
endif()
