# The C API opens archives, so a build without SQLite has none.
if(TARGET talus::runtime)
  add_subdirectory(c)
endif()

if(TALUS_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 REQUIRED)
  python_add_library(talus_python MODULE WITH_SOABI python/module.cpp)
  talus_target_defaults(talus_python)
  target_link_libraries(talus_python PRIVATE talus_commands pybind11::headers)
  # With the package's files beside it, the build folder can go on PYTHONPATH.
  set(package ${PROJECT_BINARY_DIR}/python/talus)
  set_target_properties(talus_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS python/talus/*.py* python/talus/py.typed)
  file(COPY ${files} DESTINATION ${package})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

  install(TARGETS talus_python LIBRARY DESTINATION talus COMPONENT python EXCLUDE_FROM_ALL)
  talus_install_page_libraries(talus COMPONENT python EXCLUDE_FROM_ALL)
endif()
