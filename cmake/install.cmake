include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/talus)

# One export for each component, so that using one needs only that one's dependencies.
function(talus_install_component component)
  list(TRANSFORM ARGN PREPEND talus_)
  install(TARGETS ${ARGN} EXPORT talus-${component})
  install(EXPORT talus-${component} NAMESPACE talus:: DESTINATION ${package_folder})
endfunction()

set(runtime_modules core formats store runtime_core archive runtime)
talus_install_component(runtime ${runtime_modules})
talus_install_component(c c)
if(TALUS_TOOLS)
  get_property(tools GLOBAL PROPERTY TALUS_MODULES)
  list(REMOVE_ITEM tools ${runtime_modules} viewer)
  talus_install_component(tools ${tools})
  install(TARGETS talus)
  install(DIRECTORY include/talus TYPE INCLUDE PATTERN viewer EXCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/talus.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/talus.bash RENAME talus
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
else()
  install(DIRECTORY include/talus/core include/talus/formats include/talus/runtime
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/talus)
  install(FILES include/talus/talus.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/talus)
endif()
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

write_basic_package_version_file(talus-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/talus-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/talus-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The talus authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};talus;Unspecified;/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS proj-data)
# Drawing and LAZ files load these on first use, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libgl1, libgl1-mesa-dri, liblaszip8")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libdeflate-dev, libfmt-dev, libglm-dev, libhwy-dev, libsqlite3-dev, libxxhash-dev, libzstd-dev, nlohmann-json3-dev")
include(CPack)
