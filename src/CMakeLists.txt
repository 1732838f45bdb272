# Modules depend one way: each may use only those that it names here, and theirs.
talus_module(core LIBRARIES Threads::Threads)
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                        TALUS_VERSION="${PROJECT_VERSION}")
talus_module(
  formats
  USES core
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::deflate PkgConfig::hwy)
talus_module(
  archive
  USES core formats
  LIBRARIES nlohmann_json::nlohmann_json SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd)
talus_module(runtime USES core formats archive LIBRARIES PkgConfig::hwy Threads::Threads)

if(NOT TALUS_TOOLS)
  return()
endif()

talus_module(geometry USES core LIBRARIES PkgConfig::geos PkgConfig::hwy meshoptimizer::meshoptimizer)
talus_module(
  sources
  USES archive geometry
  LIBRARIES FastFloat::fast_float GDAL::GDAL nlohmann_json::nlohmann_json OpenEXR::OpenEXR
            PkgConfig::proj pugixml::pugixml)
talus_module(schedule USES core archive LIBRARIES TBB::tbb)
talus_module(
  cook
  USES geometry runtime sources schedule
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::hwy)
talus_module(
  bake
  USES geometry runtime sources schedule
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::hwy)
talus_module(
  export
  USES geometry runtime sources schedule
  LIBRARIES GDAL::GDAL meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json OpenEXR::OpenEXR
            PkgConfig::deflate SQLite::SQLite3)
include(export/cesium/page.cmake)
talus_module(
  jobs
  USES cook bake export
  LIBRARIES GDAL::GDAL nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
talus_module(serve USES archive export LIBRARIES nlohmann_json::nlohmann_json PkgConfig::httplib)
include(viewer/viewer.cmake)
