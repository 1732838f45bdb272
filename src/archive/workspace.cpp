#include "archive/workspace.h"

#include "archive/manifest.h"
#include "core/fail.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

fs::path folder_beside(const fs::path& target) { return target.string() + ".talus-draft"; }

fs::path folder_inside(const fs::path& target) { return target / records_folder / "draft"; }

/// The user's shell would be left in a folder that no longer exists.
bool is_current_folder(const fs::path& target) {
  std::error_code error;
  return fs::equivalent(target, fs::current_path(error), error);
}

/// Whether the work is to be done in the folder `target`, since it cannot be done beside it.
bool must_work_inside(const fs::path& target) {
  std::error_code error;
  if (!fs::is_directory(target, error)) return false;
  // Work that a run has left is taken up where it lies.
  if (fs::exists(folder_inside(target), error)) return true;
  if (fs::exists(folder_beside(target), error)) return false;
  if (is_current_folder(target)) return true;
  const fs::path beside = target.string() + ".talus-probe";
  const fs::path within = target / ".talus-probe";
  fs::create_directory(beside, error);
  if (error) return true;
  fs::rename(beside, within, error);
  const bool crosses_disks = error == std::errc::cross_device_link;
  fs::remove(beside, error);
  fs::remove(within, error);
  return crosses_disks;
}

}  // namespace

fs::path resolved_path(const fs::path& path) {
  std::error_code error;
  fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
  if (error) whole = fs::absolute(path);
  return whole.has_filename() ? whole : whole.parent_path();
}

bool is_working_name(std::string_view name) {
  return name.ends_with(".talus-draft") || name.ends_with(".talus-draft.lock") ||
         name.ends_with(".talus-probe") || name.ends_with(".talus-shards");
}

Workspace::Workspace(const fs::path& target) : target_(resolved_path(target)) {
  std::error_code error;
  inside_target_ = must_work_inside(target_);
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
  lock_.reset();
  if (inside_target_) fs::remove(folder_.parent_path(), not_empty);
}

bool Workspace::may_swap_target() const { return !inside_target_ && !is_current_folder(target_); }

void Workspace::clear() const {
  std::error_code left_for_the_next_run;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_))
    fs::remove_all(entry, left_for_the_next_run);
}

bool Workspace::exists_for(const fs::path& target) {
  std::error_code ignored;
  return fs::exists(folder_beside(resolved_path(target)), ignored) ||
         fs::exists(folder_inside(target), ignored);
}

}  // namespace talus
