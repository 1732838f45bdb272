#include "inputs/files/folder_search.h"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>

#include "archive/open_store.h"
#include "archive/outputs_in.h"
#include "archive/owned_files.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "inputs/files/unreadable.h"

namespace talus {
namespace {

constexpr int deepest_folder = 32;

std::vector<std::string> visible_names(const std::string& folder) {
  const CPLStringList entries(VSIReadDir(folder.c_str()));
  std::vector<std::string> names;
  for (int i = 0; i < entries.size(); ++i) {
    const std::string name = entries[i];
    if (!name.starts_with('.') && name != "__MACOSX" && !is_working_name(name))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

/// A generated sample landscape does not count: it is made from no terrain, and is meant as a
/// source.
bool is_made_from_terrain(const std::optional<OutputsIn::Output>& output) {
  return output && output->job != "sample";
}

class FolderWalk {
 public:
  explicit FolderWalk(const std::function<bool(const std::string&)>& is_whole)
      : is_whole_(is_whole) {}

  /// `written` is the manifest of the output folder that `folder` lies in, under `prefix`.
  void enter(const FoundPath& folder, const Checksums* written, std::string prefix) {
    if (folder.depth > deepest_folder) {
      fail("{}: folders or zip files are nested more than {} deep. Is there a loop of links?",
           folder.path, deepest_folder);
    }
    const std::optional<Manifest> own = manifest_at(OutputPlace::of_folder(folder.path));
    if (is_whole_(folder.path)) {
      found.push_back({folder.path, folder.is_output || own.has_value(), folder.depth});
      return;
    }
    if (own) {
      written = &own->files;
      prefix.clear();
    }
    const std::string start = folder.path + (folder.path.ends_with('/') ? "" : "/");
    // The names in an output change whenever it is made again.
    if (written == nullptr || folder.depth == 0) record_search(start);
    const OutputsIn outputs(folder.path);
    for (const std::string& name : visible_names(folder.path)) {
      FoundPath entry{start + name, folder.is_output, folder.depth + 1};
      VSIStatBufL status{};
      if (VSIStatL(entry.path.c_str(), &status) == 0 && VSI_ISDIR(status.st_mode)) {
        enter(entry, written, prefix + name + '/');
        continue;
      }
      if (const auto output = outputs.find(name); is_made_from_terrain(output)) {
        entry.is_output = true;
        entry.has_changed = output->has_changed;
      }
      entry.is_output |= written != nullptr && written->contains(prefix + name);
      found.push_back(std::move(entry));
    }
  }

  std::vector<FoundPath> found;

 private:
  const std::function<bool(const std::string&)>& is_whole_;
};

}  // namespace

std::vector<FoundPath> search_folder(const FoundPath& folder,
                                     const std::function<bool(const std::string&)>& is_whole) {
  FolderWalk walk(is_whole);
  walk.enter(folder, nullptr, "");
  return std::move(walk.found);
}

bool has_pack_name(const std::string& path) {
  const std::string name = lower_case(path);
  return name.ends_with(".zip") || name.ends_with(".tar") || name.ends_with(".tar.gz") ||
         name.ends_with(".tgz");
}

std::optional<std::string> inside_archive(const std::string& path, const std::string& shown) {
  if (!has_pack_name(path)) return std::nullopt;
  const bool is_zip = lower_case(path).ends_with(".zip");
  std::string inside =
      (is_zip ? "/vsizip/" : "/vsitar/") + (path.starts_with("/vsi") ? "{" + path + "}" : path);
  if (CPLStringList(VSIReadDir(inside.c_str())).empty())
    fail_unreadable_pack(path, shown.empty() ? path : shown);
  return inside;
}

std::string drop_outputs(const std::string& folder, std::vector<FoundPath>& found) {
  const auto first = std::ranges::find_if(found, &FoundPath::is_output);
  if (first == found.end()) return "";
  if (std::ranges::all_of(found, &FoundPath::is_output)) {
    // A recorded search ignores outputs, so it would not notice a new output in this folder.
    if (first->depth > 0) record_server(folder);
    return "";
  }
  if (const auto changed = std::ranges::find_if(found, &FoundPath::has_changed);
      changed != found.end()) {
    fail(
        "{}: talus wrote it, and it has changed since, so it may or may not be meant as a source. "
        "Rename it if it is one, move it out of {} if not, or name the sources one by one.",
        changed->path, folder);
  }
  const std::string example = first->path;
  const size_t count = std::erase_if(found, [](const FoundPath& path) { return path.is_output; });
  return fmt::format("{}{} left out of {}, since talus wrote {}. Name a file to have it read.",
                     example, count > 1 ? fmt::format(" and {} more were", count - 1) : " was",
                     folder, count > 1 ? "them" : "it");
}

std::vector<std::string> names_to_search(const std::string& folder) {
  const OutputsIn outputs(folder);
  std::vector<std::string> names = visible_names(folder);
  std::erase_if(names, [&outputs](const std::string& name) {
    const std::optional<OutputsIn::Output> output = outputs.find(name);
    // SQLite's logs come and go as a file is read.
    return name.ends_with("-wal") || name.ends_with("-shm") || is_archive_path(name) ||
           (is_made_from_terrain(output) && !output->has_changed);
  });
  return names;
}

}  // namespace talus
