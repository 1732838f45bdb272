# The settings that all of talus's own targets share.
function(talus_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(
    ${target}
    PROPERTIES CXX_EXTENSIONS OFF
               POSITION_INDEPENDENT_CODE ON
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(NOT MSVC)
    # Fused multiply-adds would make tile bytes depend on the instruction set.
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                                             -Wno-missing-field-initializers)
    # At -O2, g++ otherwise vectorises only loops whose length it knows.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
    # g++ 12 reports these inside the standard library's own code.
    target_compile_options(
      ${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized
                        -Wno-stringop-overflow -Wno-array-bounds -Wno-free-nonheap-object>)
    # Collecting its own garbage less often saves g++ a tenth of its time.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
    if(MINGW)
      # On Windows, g++ does not align the stack for the wide vectors that it keeps there.
      target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
    endif()
    if(TALUS_UNITY)
      # g++ takes the joined files for headers.
      target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    endif()
    # libstdc++ 12's stable_sort calls a function that it has itself deprecated.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TALUS_WERROR})
endfunction()

# Adds every .cpp file under `folder` to `target`. With TALUS_UNITY, the files of each folder are
# compiled as one, except for those with flags of their own, the one that brings Windows' macros, and
# Highway's, which include themselves once for each instruction set.
# CMake's own unity files hold absolute paths, so clones could not share them through ccache.
function(talus_add_sources target folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(WIN32)
    list(FILTER files EXCLUDE REGEX "/platform_linux\\.cpp$")
  else()
    list(FILTER files EXCLUDE REGEX "/platform_windows\\.cpp$")
  endif()
  set(unity ${CMAKE_CURRENT_BINARY_DIR}/Unity)
  file(REAL_PATH ${CMAKE_CURRENT_BINARY_DIR} real_build) # the build folder may be a link
  foreach(file IN LISTS files)
    get_source_file_property(own_flags ${file} COMPILE_OPTIONS)
    if(NOT TALUS_UNITY OR own_flags OR file MATCHES "(_simd|/platform_windows)\\.cpp$")
      target_sources(${target} PRIVATE ${file})
      continue()
    endif()
    cmake_path(GET file PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    file(REAL_PATH ${file} real_file)
    file(RELATIVE_PATH relative ${real_build}/Unity ${real_file})
    list(APPEND unity_groups ${group})
    string(APPEND unity_text_${group} "#include \"${relative}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES unity_groups)
  foreach(group IN LISTS unity_groups)
    file(CONFIGURE OUTPUT ${unity}/${target}_${group}.cpp CONTENT "${unity_text_${group}}" @ONLY)
    target_sources(${target} PRIVATE ${unity}/${target}_${group}.cpp)
  endforeach()
endfunction()

# talus_precompiled_headers(NAME HEADER...) makes a target whose headers, with the commonest of the
# standard library's, others take through talus_use_precompiled. They must have the same flags.
function(talus_precompiled_headers name)
  if(NOT TALUS_PRECOMPILE)
    return()
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  talus_target_defaults(${name})
  target_link_libraries(${name} PRIVATE fmt::fmt glm::glm)
  set(headers algorithm array atomic cmath filesystem fstream functional map memory mutex optional span
              string unordered_map variant vector fmt/core.h glm/glm.hpp ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${name} PRIVATE ${headers})
endfunction()

function(talus_use_precompiled target name)
  if(TALUS_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM ${name})
    # Where a library's flags rule them out, the headers are simply read again.
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
  endif()
endfunction()

# talus_module(NAME [FOLDER folder] USES modules... LIBRARIES targets...) makes talus::NAME from a
# folder of src, which by default has its name.
function(talus_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER "USES;LIBRARIES")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${name})
  endif()
  set(target talus_${name})
  add_library(${target} STATIC)
  add_library(talus::${name} ALIAS ${target})
  talus_target_defaults(${target})
  talus_use_precompiled(${target} talus_headers)
  talus_add_sources(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FOLDER})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} TALUS_LIBRARIES "${arg_LIBRARIES}")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  list(TRANSFORM arg_USES PREPEND talus::)
  target_link_libraries(${target} PUBLIC ${arg_USES} glm::glm PRIVATE fmt::fmt ${arg_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY TALUS_MODULES ${name})
endfunction()
