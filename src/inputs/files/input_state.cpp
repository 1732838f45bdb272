#include "inputs/files/input_state.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "archive/remembered_checksum.h"
#include "core/hash.h"
#include "core/text.h"
#include "inputs/files/folder_search.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/remote_files.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

InputState unknowable_state() {
  std::random_device random;
  return {.stamp = fmt::format("unknown {:x}{:x}", random(), random())};
}

/// By their names within `folder`, in order, without hidden ones.
std::vector<std::string> files_within(const std::string& folder) {
  const CPLStringList entries(VSIReadDirRecursive(folder.c_str()));
  std::vector<std::string> names;
  for (int i = 0; i < entries.size(); ++i) {
    const std::string name = std::string("/") + entries[i];
    if (!name.ends_with('/') && name.find("/.") == std::string::npos) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

InputState local_state(const std::string& path) {
  const std::optional<platform::FileTimes> times = platform::file_times(path);
  // Merely reading a GeoPackage can leave an empty log beside it.
  if (!times || (times->size == 0 && !times->is_folder)) return {};
  if (!times->is_folder) {
    return {stamp_of(*times), times->size,
            fmt::format("{}@{};", times->size, times->modified.time_since_epoch().count())};
  }
  uint64_t stamps = 0;
  uint64_t dates = 0;
  uint64_t size = 0;
  for (const std::string& name : files_within(path)) {
    const InputState part = local_state(path + name);
    stamps = hash_text(name + part.stamp, stamps);
    dates = hash_text(name + part.dated, dates);
    size += part.size;
  }
  return {fmt::format("{:016x}", stamps), size, fmt::format("{}@{:x};", size, dates)};
}

InputState remote_state(const std::string& path) {
  const GdalSession session;
  const CPLStringList headers(remote_headers(path));
  const auto header = [&headers](const char* name) {
    return std::string(headers.FetchNameValueDef(name, ""));
  };
  const std::string version =
      version_in_headers(header("ETag"), header("Last-Modified"), header("Date"));
  if (version.empty()) return unknowable_state();
  VSIStatBufL status{};
  const uint64_t size = VSIStatL(path.c_str(), &status) == 0 ? status.st_size : 0;
  const uint64_t checksum = hash_text(version + header("Last-Modified"), size);
  const std::string stamp = fmt::format("{:016x}", checksum);
  return {stamp, 0, stamp, checksum};
}

InputState search_state(const std::string& path) {
  const size_t slash = path.rfind('/');
  const std::string folder = slash == std::string::npos ? "." : path.substr(0, slash + 1);
  const std::string start = lower_case(path.substr(slash + 1));
  const auto names = InputLog::names_in(folder, [&folder] {
    InputLog::Names lower = names_to_search(folder);
    for (std::string& name : lower) name = lower_case(name);
    std::ranges::sort(lower);
    return lower;
  });
  uint64_t hash = 0;
  for (auto name = std::ranges::lower_bound(*names, start);
       name != names->end() && name->starts_with(start); ++name) {
    hash = hash_text(*name, hash);
  }
  return {.stamp = fmt::format("{:016x}", hash)};
}

}  // namespace

std::string version_in_headers(const std::string& etag, const std::string& modified,
                               const std::string& date) {
  if (!etag.empty()) return etag;
  // A file that was changed in this very second may change again within it.
  return modified == date ? "" : modified;
}

bool is_remote_file(const std::string& path) { return outermost_file(path).starts_with("/vsi"); }

std::string outermost_file(std::string path) {
  bool is_packed = false;
  for (;; is_packed = true) {
    if (!path.starts_with("/vsizip/") && !path.starts_with("/vsigzip/") &&
        !path.starts_with("/vsitar/")) {
      break;
    }
    path.erase(0, path.find('/', 1) + 1);
    if (path.starts_with('{')) path = path.substr(1, path.rfind('}') - 1);
    if (path.starts_with("vsi") && !fs::exists(*fs::path(path).begin())) path.insert(0, "/");
  }
  if (!is_packed) return path;
  if (path.starts_with("/vsi")) {
    const size_t zip = lower_case(path).find(".zip/");
    return zip == std::string::npos ? path : path.substr(0, zip + 4);
  }
  std::error_code absent;
  for (fs::path file = path; file.has_relative_path(); file = file.parent_path()) {
    if (fs::is_regular_file(file, absent)) return file.string();
  }
  return path;
}

InputState state_of(const Input& input) {
  if (input.kind == Input::Kind::server) return unknowable_state();
  if (input.kind == Input::Kind::search) return search_state(input.path);
  return input.path.starts_with("/vsi") ? remote_state(input.path) : local_state(input.path);
}

uint64_t checksum_of_input(const std::string& path) {
  if (std::error_code absent; !fs::is_directory(path, absent))
    return remembered_checksum(path).value_or(0);
  uint64_t hash = 0;
  for (const std::string& name : files_within(path))
    hash = hash_number(checksum_of_input(path + name), hash_text(name, hash));
  return hash;
}

void forget_remote_files() {
  const GdalSession session;
  forget_remote_answers();
}

}  // namespace talus
