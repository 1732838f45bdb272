#include "sources/mesh/side_search.h"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "inputs/files/folder_search.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/mesh/mesh_input.h"

namespace talus {
namespace {

/// Thousands of tiles ask about one folder, so it is listed once, as "lower-case name/name".
std::optional<std::string> listed_entry(const std::string& folder, std::string_view name) {
  record_search(folder + "/" + std::string(name));
  const auto entries = InputLog::names_in("side files of " + folder, [&folder] {
    const CPLStringList names(VSIReadDir(folder.empty() ? "/" : folder.c_str()));
    InputLog::Names keyed;
    for (int i = 0; i < names.size(); ++i) keyed.push_back(lower_case(names[i]) + "/" + names[i]);
    std::ranges::sort(keyed);
    return keyed;
  });
  const std::string key = lower_case(name) + "/";
  const auto found = std::ranges::lower_bound(*entries, key);
  if (found == entries->end() || !found->starts_with(key)) return std::nullopt;
  return folder + "/" + found->substr(key.size());
}

std::optional<std::string> file_below(const std::string& folder, std::string_view name) {
  const size_t slash = name.find('/');
  std::optional<std::string> entry = listed_entry(folder, name.substr(0, slash));
  if (!entry) return std::nullopt;
  if (slash != std::string_view::npos) return file_below(*entry, name.substr(slash + 1));
  VSIStatBufL status;
  if (VSIStatL(entry->c_str(), &status) != 0 || !VSI_ISREG(status.st_mode)) return std::nullopt;
  return entry;
}

std::optional<std::string> folder_above(const std::string& folder) {
  if (folder.starts_with("/vsi")) {
    const bool is_top = has_pack_name(folder) || folder.ends_with('}');
    return is_top ? std::nullopt : std::optional(folder_of(folder));
  }
  if (folder.empty()) return std::nullopt;
  std::string above = std::filesystem::path(folder + "/..").lexically_normal().string();
  if (above.ends_with('/')) above.pop_back();
  return above;
}

}  // namespace

std::optional<std::string> find_near_mesh(const std::string& mesh_path, std::string_view name,
                                          int levels) {
  const bool is_packed = mesh_path.starts_with("/vsizip/") || mesh_path.starts_with("/vsitar/");
  if (mesh_path.starts_with("/vsi") && !is_packed) return std::nullopt;
  const GdalSession quiet;
  std::optional<std::string> folder = folder_of(mesh_path);
  for (int level = 0; folder && level <= levels; ++level, folder = folder_above(*folder)) {
    if (std::optional<std::string> file = file_below(*folder, name)) return file;
  }
  return std::nullopt;
}

}  // namespace talus
