#include "vectors/feature_file.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/folder_search.h"
#include "inputs/files/input_state.h"
#include "inputs/files/recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

bool has_vector_ending(std::string_view path, std::initializer_list<std::string_view> endings) {
  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

bool is_table_name(std::string_view path) {
  return has_vector_ending(path, {".csv", ".tsv", ".txt"});
}

std::string unwrapped_vector_path(const std::string& path) {
  return lower_case(path).ends_with(".gz") ? "/vsigzip/" + path : path;
}

bool is_geodatabase(const std::string& folder) {
  return has_vector_ending(folder, {".gdb", ".gdb/"});
}

/// What a folder holds that may have features.
struct VectorFinds {
  std::vector<FoundPath> files;
  std::vector<FoundPath> tables;

  /// Returns the folder's zip and tar files, which it does not enter.
  std::vector<FoundPath> search(const FoundPath& folder) {
    std::vector<FoundPath> packs;
    for (FoundPath& entry : search_folder(folder, is_geodatabase)) {
      if (has_vector_ending(entry.path, {".gpkg", ".shp", ".geojson", ".geojsonl", ".geojsons",
                                         ".fgb", ".gml", ".kml", ".kmz", ".gpx", ".osm", ".pbf",
                                         ".tab", ".mif", ".sqlite", ".gdb"})) {
        files.push_back(std::move(entry));
      } else if (has_vector_ending(entry.path, {".csv", ".tsv", ".json"})) {
        tables.push_back(std::move(entry));
      } else if (has_pack_name(entry.path) && !entry.is_output) {
        packs.push_back(std::move(entry));
      }
    }
    return packs;
  }

  /// Adds what the packs hold, at any depth.
  void search_packs(const std::vector<FoundPath>& packs) {
    for (const FoundPath& pack : packs) {
      record_file(pack.path);
      search_packs(search({inside_archive(pack.path).value(), false, pack.depth + 1}));
    }
  }
};

std::vector<std::string> vector_files_under(const std::string& folder, Summary& summary) {
  VectorFinds finds;
  const std::vector<FoundPath> packs = finds.search({folder});
  auto& [found, tables] = finds;
  // On disk, the files beside a zip have often been unpacked from it, and would count twice.
  const auto has_input = [](const std::vector<FoundPath>& paths) {
    return !std::ranges::all_of(paths, &FoundPath::is_output);
  };
  if (folder.starts_with("/vsi") || (!has_input(found) && !has_input(tables))) {
    finds.search_packs(packs);
  } else if (!packs.empty()) {
    summary.note(fmt::format(
        "{}{} left out, since {} has files that may have been unpacked. Name a file to have it "
        "read.",
        packs[0].path,
        packs.size() > 1 ? fmt::format(" and {} more were", packs.size() - 1) : " was", folder));
  }
  // Beside real vector files, these are usually notes.
  if (std::ranges::all_of(found, &FoundPath::is_output)) {
    if (!found.empty())
      std::erase_if(tables, [](const FoundPath& table) { return table.is_output; });
    found.insert(found.end(), tables.begin(), tables.end());
  }
  if (const std::string note = drop_outputs(folder, found); !note.empty()) summary.note(note);
  std::vector<std::string> files;
  files.reserve(found.size());
  for (const FoundPath& file : found) files.push_back(unwrapped_vector_path(file.path));
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<std::string> list_feature_files(const std::string& path, Summary& summary) {
  const GdalSession session;
  forget_remote_files();
  const bool is_url = path.starts_with("http://") || path.starts_with("https://");
  const bool is_pack = has_pack_name(path);
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  // GDAL has names of its own for what is no file, such as "PG:dbname=gis".
  const bool is_gdal_name = path.starts_with("/vsi") || path.find(':') < path.find_first_of("/\\");
  if (!is_gdal_name && !std::filesystem::exists(path, ignored)) fail("{}: no such file.", path);

  const std::string located = is_url ? "/vsicurl/" + path : path;
  if (VSIStatBufL status; is_url && VSIStatL(located.c_str(), &status) != 0) fail_unreachable(path);
  if (!is_pack && (!is_folder || is_geodatabase(path))) {
    return {unwrapped_vector_path(located)};
  }
  std::vector<std::string> files =
      vector_files_under(is_folder ? path : inside_archive(located, path).value(), summary);
  if (files.empty())
    fail("{}: holds no vector file, such as a GeoPackage, shapefile or GeoJSON.", path);
  return files;
}

std::unique_ptr<FeatureFile> open_feature_file(const std::string& path, const std::string& name,
                                               const std::string& encoding) {
  return (is_table_name(path) ? open_csv_file : open_ogr_file)(path, name, encoding);
}

}  // namespace talus
