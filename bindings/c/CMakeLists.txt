# The C API without the jobs, compiled once for both libraries.
add_library(talus_c_objects OBJECT)
talus_target_defaults(talus_c_objects)
talus_add_sources(talus_c_objects ${CMAKE_CURRENT_SOURCE_DIR}/runtime)
target_compile_definitions(talus_c_objects PRIVATE TALUS_BUILDING_LIBRARY)
target_link_libraries(talus_c_objects PRIVATE talus::runtime)
set_target_properties(talus_c_objects PROPERTIES EXCLUDE_FROM_ALL ON)

# talus_c_library(NAME FILE_NAME) makes the shared library talus::NAME.
function(talus_c_library name file_name)
  set(target talus_${name})
  add_library(${target} SHARED $<TARGET_OBJECTS:talus_c_objects>)
  add_library(talus::${name} ALIAS ${target})
  talus_target_defaults(${target})
  target_compile_definitions(${target} PRIVATE TALUS_BUILDING_LIBRARY)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PRIVATE talus::runtime)
  # Its users need no C++ compiler, and see no symbol of the standard library's templates.
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME ${file_name}
               EXPORT_NAME ${name}
               SOVERSION 1
               ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bindings
               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bindings
               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bindings
               INTERFACE_COMPILE_FEATURES ""
               EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${target} PRIVATE LINKER:--as-needed
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  elseif(WIN32)
    # .NET and the engines look for NAME.dll, whichever compiler made it.
    set_target_properties(${target} PROPERTIES PREFIX "")
  endif()
endfunction()

talus_c_library(c_runtime talus_runtime)
target_sources(talus_c_runtime PRIVATE paths.cpp)
# A game ships the few libraries that this needs in the same folder.
set_property(TARGET talus_c_runtime APPEND PROPERTY INSTALL_RPATH $ORIGIN)
# -ltalus_runtime means the C library, so the static C++ one gives way.
set_target_properties(talus_runtime PROPERTIES OUTPUT_NAME talus_runtime_files)

talus_c_library(c talus)
if(TALUS_TOOLS)
  target_sources(talus_c PRIVATE job.cpp urls.cpp)
  target_link_libraries(talus_c PRIVATE talus_commands)
else()
  target_sources(talus_c PRIVATE paths.cpp)
endif()
