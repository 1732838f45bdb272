#pragma once

#include <filesystem>
#include <string_view>

#include "archive/workspace.h"
#include "core/bytes.h"

namespace talus {

/// Text for writers to put in a comment or a metadata field near the start or end of a file. A
/// file with it may be replaced without --force.
inline constexpr std::string_view made_by_talus = "made by talus";

/// An output file that appears whole or not at all.
class StagedFile {
 public:
  /// Throws an Error if `target` is unwritable, busy, or exists without the `made_by_talus` mark.
  StagedFile(const std::filesystem::path& target, bool force);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  /// Where to write. It has the target's file name, in a folder beside the target.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Moves the file, and any side files written beside it, into place.
  void publish();

 private:
  Workspace workspace_;
  std::filesystem::path path_;
  /// Side files belong to whoever the main file does.
  bool may_replace_;
};

/// An output folder that appears whole or not at all. Publishing removes what talus wrote there
/// before, and keeps any other files.
class StagedFolder {
 public:
  /// Throws an Error if `target` is unwritable, busy, or has files and is not talus's own.
  StagedFolder(const std::filesystem::path& target, bool force);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  /// The empty folder to write into.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file under `path`, making folders as needed. Safe to call from several threads.
  void write(const std::filesystem::path& relative, ByteView bytes) const;
  void publish();

 private:
  Workspace workspace_;
  std::filesystem::path path_;
  bool force_;
};

}  // namespace talus
