#include "archive/owned_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "archive/companions.h"
#include "archive/first_release.h"
#include "archive/outputs_in.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/platform.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

fs::file_type type_at(const fs::path& path) {
  std::error_code absent;
  return fs::symlink_status(path, absent).type();
}

/// An empty file, as `mktemp` makes, has nothing to lose.
bool holds_something(const fs::path& path) {
  const fs::file_type type = type_at(path);
  return type != fs::file_type::not_found &&
         (type != fs::file_type::regular || !fs::is_empty(path));
}

}  // namespace

std::optional<Manifest> manifest_at(const OutputPlace& place) {
  std::optional<Manifest> manifest = read_manifest(place.manifest());
  if (manifest || !place.is_folder()) return manifest;
  return first_release::manifest_of_cooked_folder(place.folder);
}

std::optional<uint64_t> checksum_of_file(const fs::path& path) {
  return type_at(path) == fs::file_type::regular ? hash_file(path) : std::nullopt;
}

OwnedFiles::OwnedFiles(OutputPlace place, const fs::path& shown, std::string job, bool force)
    : place_(std::move(place)), shown_(shown), job_(std::move(job)), force_(force) {
  const Manifest last = manifest_at(place_).value_or(Manifest());
  // After a run that stopped while it published, each file may be the old one or the new.
  const Manifest next = read_manifest(place_.next_manifest()).value_or(Manifest());
  intact_.job = next.job.empty() ? last.job : next.job;
  std::vector<std::string> changed;
  std::string known_clear;
  for (const Manifest* manifest : {&last, &next}) {
    for (const auto& [name, wanted] : manifest->files) {
      std::string identity = platform::file_identity(place_.folder / name);
      if (obstacle_above(name, known_clear) || checksum_of_file(place_.folder / name) != wanted) {
        changed.push_back(name);
        continue;
      }
      intact_.files[name] = wanted;
      identities_[name] = std::move(identity);
    }
  }
  is_complete_ =
      changed.empty() && next.job.empty() && last.job == job_ && fs::exists(place_.manifest());
  if (force_) return;

  std::erase_if(changed, [this](const std::string& name) {
    return intact_.files.contains(name) || !holds_something(place_.folder / name);
  });
  if (intact_.job != job_ && !intact_.files.empty()) {
    fail(
        "{}: is the output of `talus {}`, and this would replace it. Choose another place for the "
        "output, or pass --force.",
        shown_.string(), intact_.job);
  }
  if (!changed.empty())
    refuse(changed, "has changed since talus wrote it", "have changed since talus wrote them");
  if (!place_.is_folder()) {
    require_free({place_.main_file});
  } else if (intact_.job.empty()) {
    require_no_other_files();
  }
}

std::optional<uint64_t> OwnedFiles::checksum(const std::string& name) const {
  const auto found = intact_.files.find(name);
  return found == intact_.files.end() ? std::nullopt : std::optional(found->second);
}

bool OwnedFiles::holds(const std::string& name, const fs::path& folder) const {
  const auto found = identities_.find(name);
  return found != identities_.end() && (platform::file_identity(folder / name) == found->second ||
                                        checksum_of_file(folder / name) == checksum(name));
}

/// Finds a file or a link that stands where `name` needs a folder. `known_clear` saves checking the
/// same folder again when names come in sorted order.
std::optional<std::string> OwnedFiles::obstacle_above(const std::string& name,
                                                      std::string& known_clear) const {
  for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
    std::string folder = name.substr(0, end);
    if (known_clear.starts_with(folder + '/')) continue;
    const fs::file_type type = type_at(place_.folder / folder);
    if (type != fs::file_type::directory && type != fs::file_type::not_found) return folder;
    known_clear = folder + '/';
  }
  return std::nullopt;
}

bool OwnedFiles::is_plain_file(const std::string& name) const {
  std::string known_clear;
  return !obstacle_above(name, known_clear) &&
         type_at(place_.folder / name) == fs::file_type::regular;
}

void OwnedFiles::require_free(const std::vector<std::string>& names) const {
  if (type_at(place_.folder) == fs::file_type::not_found) return;
  std::vector<std::string> theirs;
  std::string known_clear;
  for (const std::string& name : names) {
    const std::optional<std::string> above = obstacle_above(name, known_clear);
    if (!above && type_at(place_.folder / name) == fs::file_type::directory) {
      fail("{}: is a folder, where this output has a file. Move it away.",
           (place_.folder / name).string());
    }
    const std::string& in_the_way = above ? *above : name;
    if (force_ || holds(in_the_way) || !holds_something(place_.folder / in_the_way)) continue;
    if (theirs.empty() || theirs.back() != in_the_way) theirs.push_back(in_the_way);
  }
  if (!theirs.empty())
    refuse(theirs, "exists, and talus did not write it", "exist, and talus did not write them");
  std::vector<std::string> found = companions_of(place_);
  std::erase_if(found, [this](const std::string& name) {
    return holds(name) || holds_only_statistics(place_.folder / name);
  });
  if (!force_ && !found.empty()) {
    refuse(found, "holds another program's edits or index of the output",
           "hold another program's edits or indexes of the output");
  }
}

/// Refuses a folder of someone else's files, which is more likely a mistyped path than the intended
/// output.
void OwnedFiles::require_no_other_files() const {
  const OutputsIn outputs(place_.folder);
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(place_.folder, absent)) {
    const std::string name = entry.path().filename().string();
    if (name == records_folder || name.ends_with(manifest_suffix) || is_working_name(name) ||
        outputs.find(name)) {
      continue;
    }
    fail(
        "{}: has files that talus did not write, such as {}. Choose another place for the output, "
        "or pass --force.",
        shown_.string(), name);
  }
}

void OwnedFiles::refuse(const std::vector<std::string>& names, std::string_view one,
                        std::string_view several) const {
  constexpr size_t most_named = 10;
  const fs::path folder = place_.is_folder() ? shown_ : shown_.parent_path();
  std::vector<std::string> paths;
  for (size_t i = 0; i < std::min(names.size(), most_named); ++i)
    paths.push_back((folder / names[i]).string());
  const bool is_one = names.size() == 1;
  fail("{}{}: {}. Move {} away, choose another place for the output, or pass --force.",
       fmt::join(paths, ", "),
       names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "",
       is_one ? one : several, is_one ? "it" : "them");
}

}  // namespace talus
