#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/platform.h"

namespace talus {

/// `path` as an absolute one, with links resolved.
[[nodiscard]] std::filesystem::path resolved_path(const std::filesystem::path& path);

/// Whether a file or folder of this name is one that talus works in while it makes an output.
[[nodiscard]] bool is_working_name(std::string_view name);

/// The folder in which an output is prepared. It is on the output's disk, and is locked against
/// other runs.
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
  /// Where the files of a new output are gathered.
  [[nodiscard]] std::filesystem::path stage() const { return folder_ / "stage"; }
  /// False where the output is a folder that cannot be swapped for another, such as a mount point.
  [[nodiscard]] bool may_swap_target() const;
  /// Empties the folder. A working copy is useless once the output that it was copied from has
  /// changed.
  void clear() const;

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

}  // namespace talus
