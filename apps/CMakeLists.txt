# The commands, which the program and both bindings share. They register themselves, so they are an
# object library: a static one would leave them out.
add_library(talus_commands OBJECT)
talus_target_defaults(talus_commands)
talus_use_precompiled(talus_commands talus_headers)
talus_add_sources(talus_commands ${CMAKE_CURRENT_SOURCE_DIR}/talus)
target_include_directories(talus_commands PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/talus)
target_link_libraries(
  talus_commands
  PUBLIC talus::jobs talus::serve $<TARGET_NAME_IF_EXISTS:talus_viewer> fmt::fmt
  PRIVATE CLI11::CLI11)

add_executable(talus main.cpp)
add_executable(talus_reference)
talus_add_sources(talus_reference ${CMAKE_CURRENT_SOURCE_DIR}/reference)
foreach(program talus talus_reference)
  talus_target_defaults(${program})
  target_link_libraries(${program} PRIVATE talus_commands)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

set(generated talus.1 talus.bash commands.md recipe-options.md _options.py)
list(TRANSFORM generated PREPEND ${PROJECT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND talus_reference ${PROJECT_BINARY_DIR}
  DEPENDS talus_reference)
add_custom_target(reference ALL DEPENDS ${PROJECT_BINARY_DIR}/talus.1)

# Three of those are kept in the repository, so that they can be read without a build.
add_custom_target(
  update_reference
  COMMAND ${CMAKE_COMMAND} -E copy_if_different commands.md recipe-options.md ${PROJECT_SOURCE_DIR}/docs/reference
  COMMAND ${CMAKE_COMMAND} -E copy_if_different _options.py ${PROJECT_SOURCE_DIR}/bindings/python/talus
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(update_reference reference)
