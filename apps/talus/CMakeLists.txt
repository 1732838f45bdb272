add_executable(talus)
talus_target_defaults(talus)
talus_add_sources(talus ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(talus PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(talus PRIVATE talus::jobs talus::serve $<TARGET_NAME_IF_EXISTS:talus_viewer>
                                    CLI11::CLI11 fmt::fmt)
set_target_properties(talus PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
