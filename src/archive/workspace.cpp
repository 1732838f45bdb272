#include "archive/workspace.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "core/files.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& target) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(target), error);
  if (error) path = fs::absolute(target);
  return path.has_filename() ? path : path.parent_path();
}

fs::path folder_beside(const fs::path& target) { return target.string() + ".talus-draft"; }

fs::path folder_inside(const fs::path& target) { return target / records_folder / "draft"; }

/// Whether a folder made beside `target` could take its place.
bool can_be_swapped(const fs::path& target) {
  std::error_code error;
  // The user's shell would be left in a folder that no longer exists.
  if (fs::equivalent(target, fs::current_path(), error)) return false;
  const fs::path beside = target.string() + ".talus-probe";
  const fs::path within = target / ".talus-probe";
  fs::create_directory(beside, error);
  if (error) return false;
  fs::rename(beside, within, error);
  const bool crosses_disks = error == std::errc::cross_device_link;
  fs::remove(beside, error);
  fs::remove(within, error);
  return !crosses_disks;
}

/// The files under `folder`, relative to it, but for talus's own records.
std::set<std::string> files_under(const fs::path& folder) {
  std::set<std::string> files;
  if (!fs::is_directory(folder)) return files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (entry.depth() == 0 && entry->path().filename() == records_folder) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      files.insert(entry->path().lexically_relative(folder).generic_string());
    }
  }
  return files;
}

/// As in "7/41/18.terrain", and not a tile of some terrain in a subfolder.
bool is_tile_name(std::string_view name) {
  const size_t end = name.find_first_not_of("0123456789/");
  return end != std::string_view::npos && name.substr(end) == ".terrain" &&
         std::ranges::count(name, '/') == 2;
}

fs::path manifest_in(const fs::path& folder) { return folder / records_folder / "files"; }

std::set<std::string> read_manifest(const fs::path& folder) {
  std::set<std::string> names;
  if (!fs::exists(manifest_in(folder))) return names;
  const Bytes bytes = read_file(manifest_in(folder));
  for (std::string_view text = text_of(bytes); !text.empty();) {
    const size_t end = std::min(text.find('\n'), text.size() - 1);
    names.emplace(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return names;
}

void write_manifest(const fs::path& folder, const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + '\n';
  const fs::path next = manifest_in(folder).concat(".next");
  write_file(next, bytes_of(text));
  fs::rename(next, manifest_in(folder));
}

/// Publishes file by file, where the folder itself cannot be swapped. Each file is whole at all
/// times, and the manifest always covers what talus has put there.
void move_files(const fs::path& staged, const fs::path& target,
                const std::set<std::string>& written, const std::set<std::string>& obsolete) {
  std::set<std::string> both = written;
  both.insert(obsolete.begin(), obsolete.end());
  write_manifest(target, both);
  const auto move = [&](const fs::path& name) {
    fs::create_directories((target / name).parent_path());
    fs::rename(staged / name, target / name);
  };
  // Names sort after digits, so layer.json and its like arrive after the tiles that they list.
  for (const std::string& name : written) move(name);
  std::error_code not_empty;
  for (const std::string& name : obsolete) {
    for (fs::path path = target / name; path != target && fs::remove(path, not_empty);) {
      path = path.parent_path();
    }
  }
  for (const fs::directory_entry& record : fs::directory_iterator(target / records_folder)) {
    if (record.path().extension() == ".db") fs::remove(record.path());
  }
  for (const std::string& record : files_under(staged / records_folder)) {
    move(fs::path(records_folder) / record);
  }
}

}  // namespace

Workspace::Workspace(const fs::path& target) : target_(resolved(target)) {
  std::error_code error;
  inside_target_ = fs::is_directory(target_, error) && !can_be_swapped(target_);
  folder_ = inside_target_ ? folder_inside(target_) : folder_beside(target_);
  fs::create_directories(folder_.parent_path(), error);
  bool is_free = false;
  try {
    if (error) throw Error(error.message());
    lock_ = platform::FileLock::try_lock(folder_.string() + ".lock");
    is_free = lock_ && (!inside_target_ || lock_beside());
    if (is_free) fs::create_directory(folder_, error);
    if (error) throw Error(error.message());
  } catch (const Error& cause) {
    fail("{}: cannot be written: {}. Choose another place with -o.", target.string(), cause.what());
  }
  if (!is_free) {
    fail(
        "{}: another talus is writing it. Wait for that run to end, or choose another place with "
        "-o.",
        target.string());
  }
}

bool Workspace::lock_beside() {
  try {
    outer_lock_ = platform::FileLock::try_lock(folder_beside(target_).string() + ".lock");
    return outer_lock_ != nullptr;
  } catch (const Error&) {
    // Where no lock can be made, no other run can work either.
    return true;
  }
}

Workspace::~Workspace() {
  std::error_code not_empty;
  fs::remove(folder_, not_empty);
}

bool Workspace::exists_for(const fs::path& target) {
  std::error_code ignored;
  return fs::exists(folder_beside(resolved(target)), ignored) ||
         fs::exists(folder_inside(target), ignored);
}

void require_own_folder(const fs::path& target, const std::string& name, bool force) {
  std::error_code error;
  if (!fs::exists(target, error)) return;
  if (!fs::is_directory(target)) {
    fail("{}: is a file, and this output is a folder. Choose another place with -o.", name);
  }
  if (!force && !fs::is_empty(target) && !fs::exists(target / records_folder)) {
    fail("{}: has files that talus did not write. Choose another place with -o, or pass --force.",
         name);
  }
}

void link_or_copy(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  std::error_code unsupported;
  fs::create_hard_link(from, to, unsupported);
  if (unsupported) fs::copy(from, to, fs::copy_options::copy_symlinks);
}

void publish_folder(const Workspace& workspace, const fs::path& staged, bool force) {
  const fs::path& target = workspace.target();
  const std::set<std::string> written = files_under(staged);
  const std::set<std::string> written_before = read_manifest(target);
  // Another tool's tiles, left among ours, would be a mix of two terrains.
  const bool replaces_tiles = force && written.contains("layer.json");
  std::set<std::string> obsolete;
  std::set<std::string> foreign;
  for (const std::string& name : files_under(target)) {
    const bool ours = written_before.contains(name) || (replaces_tiles && is_tile_name(name));
    if (!written.contains(name)) {
      (ours ? obsolete : foreign).insert(name);
    } else if (!ours && !force) {
      fail("{}: talus did not write it. Move it away, or pass --force.", (target / name).string());
    }
  }
  write_manifest(staged, written);
  platform::flush_to_disk(staged);

  if (!fs::exists(target)) {
    fs::rename(staged, target);
    return;
  }
  bool swapped = false;
  if (!workspace.inside_target()) {
    for (const std::string& name : foreign) link_or_copy(target / name, staged / name);
    fs::permissions(staged, fs::status(target).permissions());
    swapped = platform::exchange_paths(staged, target);
  }
  if (!swapped) move_files(staged, target, written, obsolete);
  fs::remove_all(staged);
}

}  // namespace talus
