#include "sources/catalogue.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "sources/gdal_session.h"

namespace talus {
namespace {

constexpr int deepest_folder = 32;

std::string extension_of(const std::string& path) {
  return lower_case(CPLGetExtension(path.c_str()));
}

bool is_one_of(const std::string& word, std::string_view words) {
  return !word.empty() &&
         (" " + std::string(words) + " ").find(" " + word + " ") != std::string::npos;
}

bool is_picture(const std::string& path) {
  return is_one_of(extension_of(path), "png jpg jpeg webp bmp tga dds gif");
}

std::optional<VSIStatBufL> status_of(const std::string& path) {
  VSIStatBufL status{};
  return VSIStatL(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_folder(const std::string& path) {
  const std::optional<VSIStatBufL> status = status_of(path);
  return status && VSI_ISDIR(status->st_mode);
}

/// In name order, without hidden files.
std::vector<std::string> entries_of(const std::string& folder) {
  const CPLStringList names(VSIReadDir(folder.c_str()));
  std::vector<std::string> paths;
  for (int i = 0; i < names.size(); ++i) {
    const std::string name = names[i];
    if (name.starts_with('.') || name == "__MACOSX" || name.ends_with(".talus-draft")) continue;
    paths.push_back(fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name));
  }
  std::ranges::sort(paths);
  return paths;
}

bool starts_with_any(const std::string& path, std::initializer_list<std::string_view> words) {
  std::string head(16384, '\0');
  VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
  if (file == nullptr) return false;
  head.resize(VSIFReadL(head.data(), 1, head.size(), file));
  VSIFCloseL(file);
  std::erase(head, '\0');  // so that UTF-16 matches too
  return std::ranges::any_of(words,
                             [&head](auto word) { return head.find(word) != std::string::npos; });
}

/// Whether `folder` holds images as z/x/y.
bool is_tile_pyramid(const std::string& folder, int depth = 3) {
  for (const std::string& entry : entries_of(folder)) {
    const std::string stem = CPLGetBasename(entry.c_str());
    if (stem.empty() || stem.find_first_not_of("0123456789") != std::string::npos) continue;
    return depth == 1 ? is_picture(entry) : is_tile_pyramid(entry, depth - 1);
  }
  return false;
}

/// What a file is, judged cheaply. Nothing for a file that is no ground, or only goes with one.
std::optional<SourceKind> kind_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (is_one_of(extension, "obj ply stl gltf glb fbx dxf dwg landxml cityjson gml scn scm inc")) {
    return SourceKind::mesh;
  }
  if (is_one_of(extension, "xml json jsonl")) {
    const bool is_mesh = starts_with_any(path, {"LandXML", "CityModel", "CityJSON", "CityObjects"});
    return is_mesh ? std::optional(SourceKind::mesh) : std::nullopt;
  }
  if (is_one_of(extension, "ovr msk aux rrd hdr prj tfw tifw pgw wld mtl bin pdf talus md dbf")) {
    return std::nullopt;
  }
  // By name too, so that a damaged one is an error rather than a silent gap.
  const bool is_raster =
      is_one_of(extension,
                "tif tiff vrt hgt asc dem dt0 dt1 dt2 img bt nc r8 r16 r32 raw exr xyz") ||
      GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
  if (is_raster && extension == "gpkg") {
    GDALDatasetH tiles = GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr);
    if (tiles == nullptr) return std::nullopt;
    GDALClose(tiles);
  }
  return is_raster ? std::optional(SourceKind::raster) : std::nullopt;
}

/// Textures are not ground, and the parts of a scenery are read through its includes.
void drop_companions(std::vector<SourceFile>& files) {
  const auto has = [&files](auto predicate) { return std::ranges::any_of(files, predicate); };
  if (has([](const SourceFile& file) { return extension_of(file.path) == "scn"; })) {
    std::erase_if(files, [](const SourceFile& file) { return extension_of(file.path) != "scn"; });
  } else if (has([](const SourceFile& file) { return !is_picture(file.path); })) {
    std::erase_if(files, [](const SourceFile& file) { return is_picture(file.path); });
  }
}

class Lister {
 public:
  std::vector<SourceFile> list(const std::string& argument) {
    found_.clear();
    seen_ = 0;
    const bool is_url = argument.starts_with("http://") || argument.starts_with("https://");
    const std::string path = is_url ? "/vsicurl/" + argument : argument;
    if (const std::optional<VSIStatBufL> status = status_of(path)) {
      if (!VSI_ISDIR(status->st_mode) && status->st_size == 0) fail("{}: is empty.", argument);
      add(path, 0);
    } else if (!is_url &&
               GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr &&
               path.find(':') != std::string::npos) {
      found_.push_back({path, SourceKind::raster});  // as in NETCDF:file.nc:elevation
    } else {
      fail("{}: {}.", argument,
           is_url ? "the server does not answer, or has no such file" : "no such file or folder");
    }
    drop_companions(found_);
    if (found_.empty()) fail("{}: holds no raster or mesh that talus can read.", argument);
    return found_;
  }

  [[nodiscard]] int64_t skipped() const { return std::max<int64_t>(seen_ - std::ssize(found_), 0); }

 private:
  void add(const std::string& path, int depth) {
    if (depth > deepest_folder) {
      fail("{}: folders or zip files are nested more than {} deep. Is there a loop of links?", path,
           deepest_folder);
    }
    const std::string extension = extension_of(path);
    if (is_folder(path)) {
      add_folder(path, depth);
    } else if (extension == "zip") {
      const std::string inside =
          path.starts_with("/vsi") ? "/vsizip/{" + path + "}" : "/vsizip/" + path;
      if (entries_of(inside).empty())
        fail("{}: the zip file is empty, damaged or cut short.", path);
      add_folder(inside, depth + 1);
    } else if (extension == "gz") {
      add_file("/vsigzip/" + path, kind_of("/vsigzip/" + path), depth);
    } else {
      add_file(path, kind_of(path), depth);
    }
  }

  void add_folder(const std::string& folder, int depth) {
    if (status_of(folder + "/hdr.adf") || is_tile_pyramid(folder)) {
      add_file(folder, SourceKind::raster, depth);
      return;
    }
    for (const std::string& entry : entries_of(folder)) add(entry, depth + 1);
  }

  void add_file(const std::string& path, std::optional<SourceKind> kind, int depth) {
    ++seen_;
    if (!kind && depth == 0) {
      if (extension_of(path) == "talus") {
        fail(
            "{}: is a talus archive, not a source. Name the rasters or meshes that it was made "
            "from, or use `talus export`.",
            path);
      }
      // It was named, so a reader should say what is wrong with it.
      const bool is_vector =
          GDALIdentifyDriverEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr) != nullptr ||
          is_one_of(extension_of(path), "xml json jsonl");
      const bool is_grid =
          extension_of(path) == "csv" &&
          GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
      kind = is_vector && !is_grid ? SourceKind::mesh : SourceKind::raster;
    }
    if (kind) found_.push_back({path, *kind});
  }

  std::vector<SourceFile> found_;
  int64_t seen_ = 0;
};

std::string size_and_time(const std::string& path) {
  const std::optional<VSIStatBufL> status = status_of(path);
  if (!status) return {};
  // GDAL gives whole seconds, which would miss a quick edit.
  std::error_code not_on_disk;
  const auto exact = std::filesystem::last_write_time(path, not_on_disk);
  return fmt::format(
      "{}@{};", status->st_size,
      not_on_disk ? int64_t{status->st_mtime} : int64_t{exact.time_since_epoch().count()});
}

/// The files that a folder or a virtual raster is made of.
std::vector<std::string> parts_of(const std::string& path) {
  CPLStringList names;
  std::string prefix;
  if (is_folder(path)) {
    names.Assign(VSIReadDirRecursive(path.c_str()));
    prefix = path + '/';
  } else if (GDALDatasetH dataset =
                 extension_of(path) == "vrt" ? GDALOpen(path.c_str(), GA_ReadOnly) : nullptr) {
    names.Assign(GDALGetFileList(dataset));
    GDALClose(dataset);
  }
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (int i = 0; i < names.size(); ++i) parts.push_back(prefix + names[i]);
  std::ranges::sort(parts);
  return parts;
}

}  // namespace

std::vector<SourceFile> list_sources(std::span<const std::string> arguments, Summary& summary) {
  if (arguments.empty()) fail("no source was given.");
  const GdalSession session;
  std::vector<SourceFile> files;
  std::set<std::string> listed;
  Lister lister;
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (SourceFile& file : lister.list(arguments[i])) {
      if (!listed.insert(std::filesystem::path(file.path).lexically_normal().string()).second)
        continue;
      file.fingerprint = file_fingerprint(file.path);
      file.argument = static_cast<int>(i);
      files.push_back(std::move(file));
    }
    summary.count("other_files_skipped", lister.skipped());
  }
  return files;
}

std::vector<SourceFile> sources_of_kind(std::span<const SourceFile> files, SourceKind kind) {
  std::vector<SourceFile> chosen;
  std::ranges::copy_if(files, std::back_inserter(chosen),
                       [kind](const SourceFile& file) { return file.kind == kind; });
  return chosen;
}

std::vector<SourceRecord> source_records(std::span<const SourceFile> files) {
  std::vector<SourceRecord> records;
  records.reserve(files.size());
  for (const SourceFile& file : files) records.push_back({file.path, file.fingerprint});
  return records;
}

std::string file_fingerprint(const std::string& path) {
  const GdalSession session;
  std::string text = size_and_time(path);
  if (path.find("/vsicurl/") != std::string::npos) return text;
  if (const size_t first = path.find(':'); text.empty() && first != std::string::npos) {
    std::string file = path.substr(first + 1, path.rfind(':') - first - 1);
    std::erase(file, '"');
    return size_and_time(file);
  }
  for (const char* suffix : {".aux.xml", ".msk"}) text += size_and_time(path + suffix);
  for (const char* extension : {"prj", "tfw", "pgw", "wld", "hdr", "json", "mtl", "dbf"}) {
    text += size_and_time(CPLResetExtension(path.c_str(), extension));
  }
  // An open GeoPackage keeps saved edits in a log, which merely reading it leaves empty.
  if (const std::string log = size_and_time(path + "-wal"); !log.starts_with("0@")) text += log;
  std::string parts;
  std::set<std::string> seen{path};
  for (std::vector<std::string> waiting = parts_of(path); !waiting.empty();) {
    const std::string part = std::move(waiting.back());
    waiting.pop_back();
    if (!seen.insert(std::filesystem::path(part).lexically_normal().string()).second) continue;
    parts += size_and_time(part);
    if (extension_of(part) == "vrt") std::ranges::move(parts_of(part), std::back_inserter(waiting));
  }
  return parts.empty() ? text : fmt::format("{}{:x}", text, std::hash<std::string>{}(parts));
}

}  // namespace talus
