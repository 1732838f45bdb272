#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/platform.h"

namespace talus {

/// The hidden folder in which talus keeps its records of an output folder.
inline constexpr std::string_view records_folder = ".talus";

/// The place where an output is prepared, on its disk, held against other runs.
class Workspace {
 public:
  /// Throws an Error that names `target` if it cannot be written or another run holds it.
  explicit Workspace(const std::filesystem::path& target);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Removes the folder if it is empty. What is left there is work for the next run to take up.
  ~Workspace();

  /// The output, as an absolute path with links resolved.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// True where the output is a folder that cannot be swapped for another, such as a mount point.
  [[nodiscard]] bool inside_target() const { return inside_target_; }

  /// Whether a run on `target` has left work unfinished.
  [[nodiscard]] static bool exists_for(const std::filesystem::path& target);

 private:
  /// False if another run works beside the folder.
  [[nodiscard]] bool lock_beside();

  std::filesystem::path target_;
  std::filesystem::path folder_;
  bool inside_target_ = false;
  std::unique_ptr<platform::FileLock> lock_;
  /// Keeps out a run that works beside the folder while this one works inside it.
  std::unique_ptr<platform::FileLock> outer_lock_;
};

/// Throws an Error that names `name` unless `target` is absent, empty, or a folder of talus's.
void require_own_folder(const std::filesystem::path& target, const std::string& name, bool force);

/// Puts the folder `staged` in the place of the workspace's target. Files that talus did not write
/// there are kept, and only overwritten with `force`.
void publish_folder(const Workspace& workspace, const std::filesystem::path& staged, bool force);

/// Gives `to` the contents of `from`, by a hard link where the disk allows one.
void link_or_copy(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace talus
