#include "classify/cloud_list.h"

#include <filesystem>
#include <set>

#include "core/fail.h"
#include "inputs/files/folder_search.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/las/las_file.h"

namespace talus {
namespace {

void add_clouds_under(const FoundPath& folder, std::vector<FoundPath>& found) {
  for (const FoundPath& file : search_folder(folder, [](const std::string&) { return false; })) {
    if (has_las_name(file.path)) {
      found.push_back(file);
    } else if (const std::optional<std::string> inside = inside_archive(file.path)) {
      add_clouds_under({*inside, file.is_output, file.depth + 1}, found);
    }
  }
}

std::vector<SourceFile> clouds_in(const std::string& argument, Summary& summary) {
  std::optional<std::string> folder;
  if (std::error_code absent; std::filesystem::is_directory(argument, absent)) {
    folder = argument;
  } else if (std::filesystem::exists(argument, absent) && !has_las_name(argument)) {
    folder = inside_archive(argument);
  }
  if (!folder) return sources_of_kind(list_sources({&argument, 1}, summary), SourceKind::cloud);

  std::vector<FoundPath> found;
  add_clouds_under({*folder}, found);
  if (const std::string note = drop_outputs(argument, found); !note.empty()) summary.note(note);
  std::vector<SourceFile> clouds;
  for (const FoundPath& file : found) clouds.push_back({file.path, SourceKind::cloud});
  return clouds;
}

}  // namespace

std::vector<SourceFile> list_clouds(std::span<const std::string> arguments, Summary& summary) {
  if (arguments.empty()) fail("no cloud was given.");
  const GdalSession session;
  std::vector<SourceFile> files;
  std::set<std::filesystem::path> listed;
  for (const std::string& argument : arguments) {
    const std::vector<SourceFile> clouds = clouds_in(argument, summary);
    if (clouds.empty())
      fail("{}: holds no point cloud. classify reads LAS, LAZ and COPC.", argument);
    for (const SourceFile& cloud : clouds) {
      if (listed.insert(std::filesystem::path(cloud.path).lexically_normal()).second)
        files.push_back(cloud);
    }
  }
  return files;
}

}  // namespace talus
