talus_precompiled_headers(talus_headers)

# Modules depend one way: each may use only those that it names here, and theirs.
talus_module(core LIBRARIES nlohmann_json::nlohmann_json PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(talus_core PRIVATE TALUS_VERSION="${PROJECT_VERSION}")
talus_module(
  formats
  USES core
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::deflate PkgConfig::hwy)
talus_module(store USES formats LIBRARIES nlohmann_json::nlohmann_json PkgConfig::zstd)
talus_module(runtime_core FOLDER runtime USES store LIBRARIES PkgConfig::hwy Threads::Threads)
if(TALUS_HTTP)
  talus_module(http USES runtime_core LIBRARIES PkgConfig::curl Threads::Threads)
endif()
if(NOT TALUS_SQLITE)
  return()
endif()
talus_module(archive USES store LIBRARIES nlohmann_json::nlohmann_json SQLite::SQLite3 PkgConfig::zstd)
talus_module(runtime FOLDER runtime_files USES archive runtime_core LIBRARIES Threads::Threads)

if(NOT TALUS_TOOLS)
  return()
endif()

talus_module(geometry USES core LIBRARIES PkgConfig::geos PkgConfig::hwy meshoptimizer::meshoptimizer)
talus_module(png USES core LIBRARIES PkgConfig::deflate PkgConfig::isal)
set_source_files_properties(schedule/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                            SKIP_PRECOMPILE_HEADERS ON)
talus_module(schedule USES archive LIBRARIES TBB::tbb)
talus_module(
  webmap
  USES png schedule
  LIBRARIES JPEG::JPEG nlohmann_json::nlohmann_json PkgConfig::spng PkgConfig::webp)
talus_module(inputs USES archive http LIBRARIES FastFloat::fast_float GDAL::GDAL PkgConfig::proj PkgConfig::utf8proc)
# Draco comes after TinyGLTF, because it exports a copy of that library.
talus_module(
  sources
  USES geometry inputs
  LIBRARIES FastFloat::fast_float GDAL::GDAL meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
            OpenEXR::OpenEXR pugixml::pugixml TinyGLTF::TinyGLTF PkgConfig::draco)
talus_module(
  vectors
  USES geometry inputs
  LIBRARIES GDAL::GDAL nlohmann_json::nlohmann_json PkgConfig::expat pugixml::pugixml)
talus_module(world USES runtime schedule vectors LIBRARIES Eigen3::Eigen PkgConfig::hwy)

talus_module(
  imagery
  USES runtime sources webmap
  LIBRARIES GDAL::GDAL nlohmann_json::nlohmann_json PkgConfig::hwy)

talus_module(cook USES runtime schedule sources vectors LIBRARIES nlohmann_json::nlohmann_json)
talus_module(bake USES sources world LIBRARIES nlohmann_json::nlohmann_json)
talus_module(paint USES runtime schedule sources vectors LIBRARIES GDAL::GDAL nlohmann_json::nlohmann_json PkgConfig::hwy)
talus_module(polygons USES world LIBRARIES nlohmann_json::nlohmann_json)
talus_module(buildings USES sources world LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml)
talus_module(classify USES schedule sources LIBRARIES GDAL::GDAL)
talus_module(merge USES inputs)
talus_module(sample USES inputs schedule LIBRARIES GDAL::GDAL)
talus_module(query USES inputs runtime)
talus_module(describe USES runtime schedule sources LIBRARIES nlohmann_json::nlohmann_json)
talus_module(verify USES runtime sources webmap LIBRARIES nlohmann_json::nlohmann_json)
talus_module(
  export
  USES imagery vectors
  LIBRARIES GDAL::GDAL meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json OpenEXR::OpenEXR
            SQLite::SQLite3)
include(export/pages/page.cmake)
talus_module(recipe USES bake buildings cook export paint polygons sample LIBRARIES tomlplusplus::tomlplusplus)
talus_module(jobs USES classify describe merge query recipe verify)
talus_module(serve USES archive export LIBRARIES PkgConfig::microhttpd)
include(viewer/viewer.cmake)
