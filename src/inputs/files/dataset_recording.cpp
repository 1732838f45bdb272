#include "inputs/files/dataset_recording.h"

#include <cpl_string.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <ogr_api.h>
#include "inputs/files/input_state.h"
#include "inputs/files/recording.h"
#include "inputs/files/vrt_parts.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/watched_files.h"

namespace talus {
namespace {

/// Their files only describe a service.
bool reads_a_service(std::string_view driver) {
  constexpr std::array<std::string_view, 6> drivers{"HTTP", "OAPIF", "WCS", "WFS", "WMS", "WMTS"};
  return std::ranges::count(drivers, driver) > 0;
}

/// Whether the driver's list of files is known to be complete. These drivers are common or slow to
/// open, so they are spared a second, watched opening.
bool lists_all_files(std::string_view driver) {
  constexpr std::array<std::string_view, 23> drivers{
      "AAIGrid",    "DXF",    "ESRI Shapefile", "ESRIJSON", "FlatGeobuf",  "GeoJSON",
      "GeoJSONSeq", "GML",    "GPKG",           "GPX",      "GTiff",       "HDF5Image",
      "JPEG",       "KML",    "LIBKML",         "netCDF",   "OpenFileGDB", "OSM",
      "PNG",        "SQLite", "SRTMHGT",        "VRT",      "XYZ"};
  return std::ranges::count(drivers, driver) > 0;
}

/// Some drivers list only their header, so the dataset is opened once more, and watched.
void record_opened_files(const std::string& path, const std::string& driver) {
  const std::array<const char*, 2> drivers{driver.c_str(), nullptr};
  GDALDatasetH watched =
      GDALOpenEx(name_that_records(path).c_str(), 0, drivers.data(), nullptr, nullptr);
  if (watched == nullptr) return;
  if (GDALGetRasterCount(watched) > 0) {
    // A driver may leave the data and the CRS until they are asked for.
    double pixel = 0;
    std::ignore = GDALRasterIO(GDALGetRasterBand(watched, 1), GF_Read, 0, 0, 1, 1, &pixel, 1, 1,
                               GDT_Float64, 0, 0);
    GDALGetSpatialRef(watched);
  }
  if (GDALDatasetGetLayerCount(watched) > 0) {
    OGRFeatureH first = OGR_L_GetNextFeature(GDALDatasetGetLayer(watched, 0));
    if (first != nullptr) OGR_F_Destroy(first);
  }
  GDALClose(watched);
}

/// `seen` ends a loop of virtual rasters, and holds the files that are to be left out.
void record_parts(GDALDatasetH dataset, std::set<std::string>& seen);

void record_part(const std::string& path, std::set<std::string>& seen) {
  if (!seen.insert(std::filesystem::path(path).lexically_normal().string()).second) return;
  record_file(path);
  // Looking for side files at a URL costs a request for each guess.
  if (is_remote_file(path) && !EQUAL(CPLGetExtension(path.c_str()), "vrt")) return;
  const GdalSession quiet;
  GDALDatasetH part = GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr);
  // A part that is not a file and cannot be opened now might be readable later, so it cannot be
  // taken as unchanged.
  if (std::error_code absent; part == nullptr && !std::filesystem::exists(path, absent))
    record_server(path);
  if (part == nullptr) return;
  record_parts(part, seen);
  GDALClose(part);
}

void record_parts(GDALDatasetH dataset, std::set<std::string>& seen) {
  const GdalSession quiet;
  const std::string name = GDALGetDescription(dataset);
  GDALDriverH found_by = GDALGetDatasetDriver(dataset);
  const std::string_view driver = found_by != nullptr ? GDALGetDriverShortName(found_by) : "";
  const CPLStringList files(GDALGetFileList(dataset));
  if (files.empty() || reads_a_service(driver)) return record_server(name);
  for (int i = 0; i < files.size(); ++i) {
    if (driver == "VRT" && name != files[i]) {
      record_part(files[i], seen);
    } else {
      record_file(files[i]);
    }
  }
  if (driver == "VRT") {
    for (const VrtPart& part : vrt_parts(name)) record_part(part.name, seen);
  }
  if (driver == "GML" && !is_remote_file(name)) {
    // The driver lists neither of its schema files, and opening the dataset again may mean parsing
    // all of it.
    for (const char* extension : {"xsd", "gfs"})
      record_file(CPLResetExtension(name.c_str(), extension));
  }
  if (std::error_code not_local;
      !lists_all_files(driver) && std::filesystem::exists(name, not_local)) {
    record_opened_files(name, std::string(driver));
  }
  const std::filesystem::path first = files[0];
  record_search((first.parent_path() / first.stem()).string() + '.');
  // A GeoPackage that is open elsewhere keeps its saved edits in a log.
  if ((driver == "GPKG" || driver == "SQLite") && !is_remote_file(first.string()))
    record_file(first.string() + "-wal");
}

}  // namespace

void record_dataset(GDALDatasetH dataset, const std::set<std::string>& left_out) {
  if (InputLog::current() == nullptr) return;
  std::set<std::string> seen;
  for (const std::string& path : left_out)
    seen.insert(std::filesystem::path(path).lexically_normal().string());
  record_parts(dataset, seen);
}

void record_raster(const std::string& path) {
  std::set<std::string> seen;
  record_part(path, seen);
}

GDALDatasetH open_recorded(const std::string& path, unsigned kind, const char* const* options) {
  GDALDatasetH dataset =
      GDALOpenEx(path.c_str(), kind | GDAL_OF_VERBOSE_ERROR, nullptr, options, nullptr);
  if (dataset != nullptr) record_dataset(dataset);
  return dataset;
}

}  // namespace talus
