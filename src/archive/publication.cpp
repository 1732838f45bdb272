#include "archive/publication.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "archive/cesium_folder.h"
#include "archive/companions.h"
#include "archive/first_release.h"
#include "core/fail.h"
#include "formats/tile_name.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

bool is_real_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(fs::symlink_status(path, absent));
}

std::string child_name(const std::string& folder, const fs::directory_entry& entry) {
  return (folder.empty() ? "" : folder + '/') + entry.path().filename().string();
}

/// Calls `visit` with the name of each file and link under `root / folder`.
template <class Visit>
void for_each_file(const fs::path& root, const std::string& folder, const Visit& visit) {
  for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
    if (!entry.is_symlink() && entry.is_directory()) {
      for_each_file(root, child_name(folder, entry), visit);
    } else {
      visit(child_name(folder, entry));
    }
  }
}

/// Removes the file, and any folders that this leaves empty.
void remove_written_file(const fs::path& folder, const std::string& name) {
  fs::remove(folder / name);
  std::error_code not_empty;
  for (fs::path above = fs::path(name).parent_path();
       !above.empty() && fs::remove(folder / above, not_empty);) {
    above = above.parent_path();
  }
}

/// The path of the list of files that a publication overwrites or removes although they are not in
/// the manifest.
fs::path given_up_list(const Workspace& workspace) { return workspace.folder() / "given-up"; }

void commit_manifest(const OutputPlace& place) {
  if (place.is_folder()) {
    platform::flush_whole_disk(place.folder);
  } else {
    platform::flush_to_disk(place.folder);
  }
  fs::rename(place.next_manifest(), place.manifest());
  platform::flush_to_disk(place.manifest().parent_path());
}

class Publication {
 public:
  Publication(const Workspace& workspace, const OwnedFiles& owned, Checksums known)
      : workspace_(workspace),
        owned_(owned),
        place_(owned.place()),
        stage_(workspace.stage()),
        next_{owned.job(), std::move(known)} {
    for_each_file(stage_, "", [this](const std::string& name) {
      if (next_.files.contains(name)) return;
      const std::optional<uint64_t> checksum = checksum_of_file(stage_ / name);
      if (!checksum) fail("{}: cannot be read back.", (stage_ / name).string());
      next_.files[name] = *checksum;
    });
    for (const auto& [name, checksum] : next_.files) names_.push_back(name);
  }

  void run() {
    const auto is_held = [this](const std::string& name) { return owned_.holds(name); };
    if (owned_.is_complete() && companions_of(place_).empty() && next_ == owned_.intact() &&
        std::ranges::all_of(names_, is_held))
      return;
    flush_stage();
    owned_.require_free(names_);
    if (place_.is_folder() && swap_whole_folder()) {
      platform::flush_to_disk(place_.folder.parent_path());
    } else {
      move_in_turn();
    }
    for (const std::string& folder : swapped_) give_back_latecomers(folder);
  }

 private:
  [[nodiscard]] fs::path manifest_part() const { return stage_ / ".talus-manifest.part"; }

  void flush_stage() const {
    for (const std::string& name : names_) {
      if (!place_.is_folder()) platform::flush_to_disk(stage_ / name);
      if (owned_.checksum(name) || (owned_.force() && checksum_of_file(place_.folder / name)))
        platform::copy_access(place_.folder / name, stage_ / name);
    }
    if (place_.is_folder()) platform::flush_whole_disk(stage_);
  }

  bool swap_whole_folder() {
    const bool is_new = !fs::exists(place_.folder);
    if (!is_new) {
      list_written_folders();
      if (!find_swappable("") || !workspace_.may_swap_target()) return false;
    }
    write_manifest(stage_ / place_.manifest_name, next_, manifest_part());
    if (is_new) {
      fs::rename(stage_, place_.folder);
      return true;
    }
    platform::copy_access(place_.manifest().parent_path(), stage_ / records_folder);
    if (platform::exchange_paths(stage_, place_.folder)) {
      swapped_.emplace_back();
      return true;
    }
    fs::remove(stage_ / place_.manifest_name);
    return false;
  }

  void list_written_folders() {
    written_folders_.emplace(records_folder);
    for (const Checksums* files : {&std::as_const(next_.files), &owned_.intact().files}) {
      for (const auto& [name, checksum] : *files) {
        for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1))
          written_folders_.insert(name.substr(0, end));
      }
    }
  }

  [[nodiscard]] bool is_record(const std::string& name) const {
    return name == place_.manifest_name || name == folder_records_name ||
           name == first_release::file_list;
  }

  /// Whether `folder` holds nothing of the user's, and a staged one can look just like it.
  bool find_swappable(const std::string& folder) {
    bool only_ours = true;
    for (const fs::directory_entry& entry : fs::directory_iterator(place_.folder / folder)) {
      const std::string name = child_name(folder, entry);
      const bool is_folder = !entry.is_symlink() && entry.is_directory();
      only_ours &= is_folder ? written_folders_.contains(name) && find_swappable(name)
                             : owned_.holds(name) || is_record(name);
    }
    const bool is_writable =
        (fs::status(place_.folder / folder).permissions() & fs::perms::owner_write) != fs::perms{};
    only_ours = only_ours && is_writable &&
                (!is_real_folder(stage_ / folder) ||
                 platform::copy_access(place_.folder / folder, stage_ / folder));
    if (only_ours && !folder.empty() && folder != records_folder) swappable_.insert(folder);
    return only_ours;
  }

  /// What the job wrote before and does not now, and what `force` clears out of the way.
  [[nodiscard]] std::vector<std::string> obsolete_files() const {
    std::vector<std::string> names = companions_of(place_);
    for (const auto& [name, checksum] : owned_.intact().files) {
      if (!next_.files.contains(name) && owned_.holds(name)) names.push_back(name);
    }
    if (place_.is_folder()) add_obsolete_in_folder(names);
    std::erase_if(names, [this](const std::string& name) { return next_.files.contains(name); });
    return names;
  }

  void add_obsolete_in_folder(std::vector<std::string>& names) const {
    names.emplace_back(first_release::file_list);
    names.emplace_back(folder_records_name);
    if (owned_.force()) {
      for (const std::string& name : first_release::listed_files(place_.folder)) {
        if (owned_.is_plain_file(name)) names.push_back(name);
      }
    }
    if (owned_.force() && next_.files.contains("layer.json")) {
      // Another tool's tiles, left among ours, would be a mix of two terrains.
      for (int level = 0; level <= TileKey::max_level; ++level) {
        if (!is_real_folder(place_.folder / std::to_string(level))) continue;
        for_each_file(place_.folder, std::to_string(level), [&](const std::string& name) {
          if (parse_tile_name(name, ".terrain")) names.push_back(name);
        });
      }
    }
  }

  void list_given_up(const std::vector<std::string>& obsolete) const {
    Manifest given_up{owned_.job()};
    for (const std::vector<std::string>* names : {&names_, &obsolete}) {
      for (const std::string& name : *names) {
        const auto checksum =
            owned_.holds(name) ? std::nullopt : checksum_of_file(place_.folder / name);
        if (checksum) given_up.files[name] = *checksum;
      }
    }
    fs::remove(given_up_list(workspace_));
    if (!given_up.files.empty())
      write_manifest(given_up_list(workspace_), given_up, manifest_part());
  }

  void move_in_turn() {
    const std::vector<std::string> obsolete = obsolete_files();
    // The pending manifest is about to be overwritten, so the current manifest must first cover
    // every file that is there.
    if (!owned_.is_complete() && !owned_.intact().files.empty())
      write_manifest(place_.manifest(), owned_.intact(), manifest_part());
    list_given_up(obsolete);
    write_manifest(place_.next_manifest(), next_, manifest_part());
    move_children("");
    for (const std::string& name : obsolete) remove_written_file(place_.folder, name);
    commit_manifest(place_);
  }

  /// What a client opens first, such as layer.json, arrives after the files that it lists.
  void move_children(const std::string& folder) {
    std::vector<std::tuple<bool, bool, std::string>> children;
    for (const fs::directory_entry& entry : fs::directory_iterator(stage_ / folder)) {
      const std::string name = child_name(folder, entry);
      children.emplace_back(!entry.is_directory(), name == place_.main_file, name);
    }
    std::ranges::sort(children);
    for (const auto& [is_file, is_main, name] : children) {
      const fs::path to = place_.folder / name;
      if (is_file || !is_real_folder(to)) {
        if (!is_file) fs::remove(to);
        fs::rename(stage_ / name, to);
      } else if (swappable_.contains(name) && platform::exchange_paths(stage_ / name, to)) {
        swapped_.push_back(name);
      } else {
        move_children(name);
      }
    }
  }

  /// Moves back any file that the user saved in `folder` between the check and the swap. Such files
  /// are now in the stage, with the rest of the old `folder`.
  void give_back_latecomers(const std::string& folder) const {
    std::vector<std::string> theirs;
    for_each_file(stage_, folder, [&](const std::string& name) {
      if (!is_record(name) && !owned_.holds(name, stage_)) theirs.push_back(name);
    });
    for (const std::string& name : theirs) {
      fs::create_directories((place_.folder / name).parent_path());
      fs::rename(stage_ / name, place_.folder / name);
    }
  }

  const Workspace& workspace_;
  const OwnedFiles& owned_;
  const OutputPlace& place_;
  fs::path stage_;
  Manifest next_;
  std::vector<std::string> names_;
  std::set<std::string> written_folders_;
  std::set<std::string> swappable_;
  std::vector<std::string> swapped_;
};

}  // namespace

void publish_stage(const Workspace& workspace, const OwnedFiles& owned, Checksums known) {
  Publication(workspace, owned, std::move(known)).run();
  workspace.clear();
}

void discard_stage(const Workspace& workspace) {
  std::error_code ignored;
  fs::remove(given_up_list(workspace), ignored);
  fs::remove_all(workspace.stage(), ignored);
}

bool finish_publication(const Workspace& workspace, const OutputPlace& place) {
  const std::optional<Manifest> next = read_manifest(place.next_manifest());
  if (!next) return true;
  Checksums last = read_manifest(given_up_list(workspace)).value_or(Manifest()).files;
  last.merge(read_manifest(place.manifest()).value_or(Manifest()).files);
  const auto is_as_before = [&](const std::string& name) {
    return last.contains(name) && checksum_of_file(place.folder / name) == last.at(name);
  };
  std::vector<std::string> waiting;
  for (const auto& [name, checksum] : next->files) {
    if (checksum_of_file(place.folder / name) == checksum) continue;
    const bool is_free = !fs::exists(fs::symlink_status(place.folder / name)) || is_as_before(name);
    if (!is_free || checksum_of_file(workspace.stage() / name) != checksum) return false;
    waiting.push_back(name);
  }
  for (const std::string& name : waiting) {
    fs::create_directories((place.folder / name).parent_path());
    fs::rename(workspace.stage() / name, place.folder / name);
  }
  for (const auto& [name, checksum] : last) {
    if (!next->files.contains(name) && is_as_before(name)) remove_written_file(place.folder, name);
  }
  commit_manifest(place);
  workspace.clear();
  return true;
}

}  // namespace talus
