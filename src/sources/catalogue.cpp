#include "sources/catalogue.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/downloads/find_heights.h"
#include "inputs/downloads/glance.h"
#include "inputs/files/folder_search.h"
#include "inputs/files/input_state.h"
#include "inputs/files/recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/word_lists.h"
#include "sources/las/las_file.h"
#include "sources/survey/survey_listing.h"
#include "sources/survey/survey_readers.h"
#include "sources/text_grid/text_grid.h"

namespace talus {
namespace {

std::string extension_of(const std::string& path) {
  return lower_case(CPLGetExtension(path.c_str()));
}

std::optional<VSIStatBufL> status_of(const std::string& path) {
  VSIStatBufL status{};
  return VSIStatL(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_folder(const std::string& path) {
  const std::optional<VSIStatBufL> status = status_of(path);
  return status && VSI_ISDIR(status->st_mode);
}

/// The start of a file. Empty if it cannot be read.
class FileHead {
 public:
  explicit FileHead(const std::string& path) {
    VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
    if (file == nullptr) return;
    text_.resize(16384);
    text_.resize(VSIFReadL(text_.data(), 1, text_.size(), file));
    VSIFCloseL(file);
    std::erase(text_, '\0');  // so that UTF-16 matches too
  }

  [[nodiscard]] bool has_any(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words,
                               [this](auto word) { return text_.find(word) != std::string::npos; });
  }

 private:
  std::string text_;
};

/// Whether `folder` holds images as z/x/y.
bool is_tile_pyramid(const std::string& folder, int depth = 3) {
  CPLStringList names(VSIReadDir(folder.c_str()));
  names.Sort();
  for (int i = 0; i < names.size(); ++i) {
    const std::string entry = folder + '/' + names[i];
    const std::string stem = CPLGetBasename(entry.c_str());
    if (stem.empty() || stem.find_first_not_of("0123456789") != std::string::npos) continue;
    return depth == 1 ? has_picture_name(entry) : is_tile_pyramid(entry, depth - 1);
  }
  return false;
}

/// What a file is, judged cheaply. Nothing for a file that is no ground, or only goes with one.
std::optional<SourceKind> kind_of(const std::string& path, std::optional<TextContent> text) {
  const std::string extension = extension_of(path);
  if (has_las_name(path)) return SourceKind::cloud;
  if (text) return text != TextContent::other ? std::optional(SourceKind::raster) : std::nullopt;
  // Publishers describe their rasters and draw their sheet lines in GML too.
  if (extension == "gml" && !FileHead(path).has_any({"CityModel", "Triang", ":Tin", "Polyhedral"}))
    return std::nullopt;
  if (has_mesh_name(path)) return SourceKind::mesh;
  if (is_one_of(extension, "xml json jsonl")) {
    const bool is_mesh =
        FileHead(path).has_any({"LandXML", "CityModel", "CityJSON", "CityObjects"});
    return is_mesh ? std::optional(SourceKind::mesh) : std::nullopt;
  }
  if (is_one_of(extension,
                "ovr msk aux rrd hdr prj tfw tifw pgw wld blw dmw stx sch clr mtl bin pdf talus md "
                "dbf kml kmz htm html")) {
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

bool is_ply_without_faces(const FileHead& head) {
  return head.has_any({"end_header"}) && (!head.has_any({"element face", "element tristrips"}) ||
                                          head.has_any({"element face 0\n", "element face 0\r"}));
}

Doubt doubt_about(const std::string& path, std::optional<TextContent> text) {
  if (text == TextContent::unnamed_values) return Doubt::unnamed_values;
  const std::string extension = extension_of(path);
  const bool is_cloud = extension == "ply" && is_ply_without_faces(FileHead(path));
  const bool is_contours =
      is_one_of(extension, "dxf dwg") &&
      lower_case(CPLGetFilename(path.c_str())).find("contour") != std::string::npos;
  return text == TextContent::scattered_points || is_cloud || is_contours ? Doubt::no_surface
                                                                          : Doubt::none;
}

/// The parts of a scenery are read through its includes.
void drop_scenery_parts(std::vector<FoundPath>& files) {
  const auto is_scenery = [](const FoundPath& file) { return extension_of(file.path) == "scn"; };
  if (std::ranges::any_of(files, is_scenery)) std::erase_if(files, std::not_fn(is_scenery));
}

bool is_one_raster(const std::string& folder) {
  // DJI Terra puts its surface model among the tiles of its picture.
  return status_of(folder + "/hdr.adf") ||
         (is_tile_pyramid(folder) && !status_of(folder + "/dsm.tif"));
}

/// The kind of a file that was named, though it does not look like ground. A reader should then say
/// what is wrong with it.
SourceKind kind_to_try(const std::string& path) {
  if (extension_of(path) == "talus") {
    fail(
        "{}: is a talus archive, not a source. Name the rasters or meshes that it was made from, "
        "or use `talus export`.",
        path);
  }
  const bool is_vector =
      GDALIdentifyDriverEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr) != nullptr ||
      is_one_of(extension_of(path), "xml gml json jsonl");
  if (!is_vector && extension_of(path) == "gz" && has_mesh_name(CPLGetBasename(path.c_str())))
    fail("{}: is a mesh that is compressed with gzip. Unpack it first.", path);
  // A table is one of points, unless it holds shapes as WKT.
  const bool is_grid =
      has_table_name(path) &&
      !FileHead(path).has_any({"((", "LINESTRING", "POINT(", "POINT (", "POINT Z"});
  return is_vector && !is_grid ? SourceKind::mesh : SourceKind::raster;
}

/// Lists the ground in one of the user's arguments.
class Lister {
 public:
  std::vector<SourceFile> list(const std::string& argument, Summary& summary) {
    const bool is_url = argument.starts_with("http://") || argument.starts_with("https://");
    const std::string path = is_url ? "/vsicurl/" + argument : argument;
    if (const std::optional<VSIStatBufL> status = status_of(path)) {
      if (!VSI_ISDIR(status->st_mode) && status->st_size == 0) fail("{}: is empty.", argument);
      if (VSI_ISDIR(status->st_mode)) {
        add_folder({path});
      } else {
        add_file({path});
      }
    } else if (!is_url &&
               GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr &&
               path.find(':') != std::string::npos) {
      take({path}, SourceKind::raster);  // as in NETCDF:file.nc:elevation
    } else {
      if (is_url) fail_unreachable(argument);
      fail("{}: no such file or folder.", argument);
    }
    if (seen_ > std::ssize(found_) || found_.size() > 1) find_survey();
    if (const std::string note = drop_outputs(argument, found_); !note.empty()) summary.note(note);
    drop_scenery_parts(found_);
    if (!packed_.empty()) {
      const std::string advice = fmt::format(
          "talus cannot look into {}. Unpack that first, if it "
          "holds ground.",
          first_few(packed_));
      if (found_.empty()) fail("{}: {}", argument, advice);
      summary.warn(advice);
    }
    if (found_.empty()) fail("{}: holds no raster, mesh or survey that talus can read.", argument);

    std::vector<DownloadFile> candidates;
    for (const FoundPath& file : found_) candidates.push_back(candidates_.at(file.path));
    std::vector<SourceFile> files;
    for (const size_t i : find_heights(argument, candidates, summary)) {
      files.push_back({candidates[i].path, kinds_.at(candidates[i].path)});
      files.back().is_table = !candidates[i].is_mesh && texts_.contains(candidates[i].path);
    }
    summary.count("other_files_skipped", seen_ - std::ssize(files));
    return files;
  }

 private:
  /// A `trail` is a path from the top of the argument.
  void add_folder(const FoundPath& folder, const std::string& trail = {}) {
    const size_t top = folder.path.find_last_not_of('/') + 1;
    for (const FoundPath& entry : search_folder(folder, is_one_raster)) {
      if (is_folder(entry.path)) {
        take(entry, SourceKind::raster, trail + entry.path.substr(top));
        candidates_[entry.path].is_pyramid = is_tile_pyramid(entry.path);
      } else {
        add_file(entry, trail + entry.path.substr(top));
      }
    }
  }

  void add_file(FoundPath file, const std::string& trail = {}) {
    const std::string extension = extension_of(file.path);
    if (const std::optional<std::string> inside = inside_archive(file.path)) {
      // The file is recorded although it has no ground, since a later version of it may have some.
      record_file(file.path);
      return add_folder({*inside, file.is_output, file.depth + 1}, trail);
    }
    if (file.depth > 0 && is_one_of(extension, "7z rar 001 xz bz2 zst"))
      packed_.push_back(file.path);
    if (extension == "gz") file.path.insert(0, "/vsigzip/");
    const std::optional<TextContent> text = text_content(file.path);
    const std::optional<SourceKind> kind = kind_of(file.path, text);
    take(file, !kind && file.depth == 0 ? kind_to_try(file.path) : kind, trail);
    if (kind && file.depth > 0) candidates_[file.path].doubt = doubt_about(file.path, text);
    if (text || has_table_name(file.path)) texts_.insert(file.path);
    if (!kind && file.depth > 0 && !file.is_output) others_.emplace_back(file, trail);
  }

  /// Points and lines are the ground of a folder that has no other, or only photographs.
  void find_survey() {
    std::vector<std::string> surfaces;
    bool has_survey = false;
    for (const FoundPath& file : found_) {
      DownloadFile& found = candidates_.at(file.path);
      if (found.is_mesh && is_drawing_without_faces(file.path)) found.doubt = Doubt::no_surface;
      if (file.is_output) continue;
      if (found.doubt != Doubt::no_surface) surfaces.push_back(file.path);
      has_survey = has_survey || found.doubt == Doubt::no_surface;
    }
    if (surfaces.size() == 1 && has_table_name(surfaces[0])) return find_breaklines();
    if (!has_survey && others_.empty()) return;
    const auto is_photograph = [this](const std::string& path) {
      return !candidates_.at(path).is_mesh && glance_at(path).samples == Glance::Samples::colours;
    };
    if (!std::ranges::all_of(surfaces, is_photograph)) return;
    std::erase_if(others_, [](const auto& other) { return !may_hold_survey(other.first.path); });
    // Heights may be coded as colours, and come with an index of their sheets.
    const auto has_heights = [](const auto& other) { return shows_heights(other.first.path); };
    if (!surfaces.empty() && !has_survey && std::ranges::none_of(others_, has_heights)) return;
    std::erase_if(
        found_, [&](const FoundPath& file) { return std::ranges::count(surfaces, file.path) > 0; });
    for (const auto& [file, trail] : others_) take_other(file, trail, Doubt::no_surface);
  }

  /// Those beside one table belong to it, even if its points are on a grid.
  void find_breaklines() {
    for (auto& [path, found] : candidates_) {
      if (found.is_mesh && has_breaklines_name(path)) found.doubt = Doubt::none;
    }
    for (const auto& [file, trail] : others_) {
      if (!texts_.contains(file.path) && has_breaklines_name(file.path) &&
          may_hold_survey(file.path))
        take_other(file, trail, Doubt::none);
    }
  }

  void take_other(const FoundPath& file, const std::string& trail, Doubt doubt) {
    found_.push_back(file);
    kinds_[file.path] = texts_.contains(file.path) ? SourceKind::raster : SourceKind::mesh;
    candidates_[file.path] = {file.path, trail, !texts_.contains(file.path), doubt};
  }

  void take(const FoundPath& file, std::optional<SourceKind> kind, const std::string& trail = {}) {
    ++seen_;
    if (!kind) return;
    found_.push_back(file);
    kinds_[file.path] = *kind;
    candidates_[file.path] = {file.path, trail, *kind != SourceKind::raster};
    candidates_[file.path].is_cloud = *kind == SourceKind::cloud;
  }

  std::vector<FoundPath> found_;
  std::map<std::string, DownloadFile> candidates_;
  std::map<std::string, SourceKind> kinds_;
  /// The files that are no rasters or meshes, with their trails.
  std::vector<std::pair<FoundPath, std::string>> others_;
  std::set<std::string> texts_;
  std::vector<std::string> packed_;
  int64_t seen_ = 0;
};

}  // namespace

std::vector<SourceFile> list_sources(std::span<const std::string> arguments, Summary& summary) {
  if (arguments.empty()) fail("no source was given.");
  const GdalSession session;
  std::vector<SourceFile> files;
  std::set<std::string> listed;
  forget_remote_files();
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (SourceFile& file : Lister().list(arguments[i], summary)) {
      if (!listed.insert(std::filesystem::path(file.path).lexically_normal().string()).second)
        continue;
      file.argument = static_cast<int>(i);
      files.push_back(std::move(file));
    }
  }
  return files;
}

std::vector<SourceFile> sources_of_kind(std::span<const SourceFile> files, SourceKind kind) {
  std::vector<SourceFile> chosen;
  std::ranges::copy_if(files, std::back_inserter(chosen),
                       [kind](const SourceFile& file) { return file.kind == kind; });
  return chosen;
}

bool has_mesh_name(const std::string& path) {
  return is_one_of(extension_of(path),
                   "obj ply stl gltf glb fbx dxf dwg landxml cityjson gml scn scm inc");
}

std::vector<std::string> paths_of(std::span<const SourceFile> files) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const SourceFile& file : files) paths.push_back(file.path);
  return paths;
}

}  // namespace talus
