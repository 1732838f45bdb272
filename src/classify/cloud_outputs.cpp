#include "classify/cloud_outputs.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "core/files.h"
#include "core/output_name.h"
#include "core/text.h"
#include "sources/las/las_file.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

constexpr const char* classify_job = "classify";

bool has_laz_name(const fs::path& path) { return lower_case(path.extension().string()) == ".laz"; }
bool has_copc_name(const fs::path& path) {
  return lower_case(path.stem().extension().string()) == ".copc";
}

/// Even --force must not replace an input, or remove one as an earlier run's.
void require_no_cloud_in(const fs::path& output, std::span<const std::string> clouds) {
  for (const std::string& cloud : clouds) {
    std::error_code absent;
    if (fs::equivalent(cloud, output, absent))
      fail("{}: is the input too. Choose another name with -o.", output.string());
    for (fs::path above = fs::canonical(cloud, absent); above.has_relative_path();
         above = above.parent_path()) {
      if (fs::equivalent(above, output, absent))
        fail("{}: holds the input {}. Choose another folder with -o.", output.string(), cloud);
    }
  }
}

/// The cloud's path, with the file name of its copy. That has no index, so it is not called COPC.
fs::path path_for_copy(const std::string& cloud, std::optional<CloudFormat> format) {
  const bool is_url = cloud.find("://") != std::string::npos;
  fs::path path = is_url ? fs::path(cloud.substr(0, cloud.find('?'))) : fs::absolute(cloud);
  if (lower_case(path.extension().string()) == ".gz") path.replace_extension();
  const bool is_laz = format ? format == CloudFormat::laz : has_laz_name(path);
  if (has_copc_name(path)) path.replace_extension();
  return path.replace_extension(is_laz ? ".laz" : ".las").lexically_normal();
}

/// The files' own names, under as many of their folders as it takes to tell them apart.
std::vector<std::string> names_in_folder(std::span<const std::string> clouds,
                                         std::optional<CloudFormat> format) {
  std::vector<fs::path> rests;
  for (const std::string& cloud : clouds) rests.push_back(path_for_copy(cloud, format));
  std::vector<std::string> names(clouds.size());
  for (size_t clash = 0; clash < clouds.size();) {
    std::map<std::string, size_t> owners;
    clash = clouds.size();
    for (size_t i = 0; i < clouds.size(); ++i) {
      if (rests[i].has_filename())
        names[i] = rests[i].filename().string() + (names[i].empty() ? "" : "/") + names[i];
      rests[i] = rests[i].parent_path();
      const auto [owner, is_new] = owners.try_emplace(lower_case(names[i]), i);
      if (is_new) continue;
      clash = i;
      if (!rests[i].has_filename() && !rests[owner->second].has_filename()) {
        fail("{} and {}: their copies would have the same name. Rename one, or leave it out.",
             clouds[owner->second], clouds[i]);
      }
    }
  }
  return names;
}

void require_fitting_file(const fs::path& output, size_t clouds,
                          std::optional<CloudFormat> format) {
  if (clouds > 1) {
    fail("{}: is one file, and there are {} clouds. Name a folder with -o.", output.string(),
         clouds);
  }
  if (has_copc_name(output))
    fail("{}: talus does not write COPC. Name a plain .laz file with -o.", output.string());
  if (format && (format == CloudFormat::laz) != has_laz_name(output))
    fail("{}: its extension is not the one that --format names. Leave that out.", output.string());
}

}  // namespace

CloudOutputs::CloudOutputs(std::span<const std::string> clouds, const fs::path& output,
                           std::optional<CloudFormat> format, bool force) {
  require_no_cloud_in(output, clouds);
  if (has_las_name(output.string())) {
    require_fitting_file(output, clouds.size(), format);
    paths_.push_back(file_.emplace(output, classify_job, force).path());
    return;
  }
  require_fitting_name(output, {}, "classify writes a .las or .laz file, or a folder");
  const std::vector<std::string> names = names_in_folder(clouds, format);
  folder_.emplace(output, classify_job, force).owned().require_free(names);
  for (const std::string& name : names) {
    // A failure shows when the file is written.
    std::error_code failure;
    fs::create_directories(paths_.emplace_back(folder_->path() / name).parent_path(), failure);
  }
}

bool CloudOutputs::is_compressed(size_t cloud) const { return has_laz_name(paths_[cloud]); }

void CloudOutputs::write_crs(size_t cloud, const std::string& wkt) const {
  const fs::path prj = fs::path(paths_[cloud]).replace_extension(".prj");
  write_file(file_ ? file_->side_file(prj.filename().string()) : prj, bytes_of(wkt));
}

void CloudOutputs::publish() { file_ ? file_->publish() : folder_->publish(); }

}  // namespace talus
