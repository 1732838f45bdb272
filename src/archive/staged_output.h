#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "archive/owned_files.h"
#include "archive/workspace.h"
#include "core/bytes.h"

namespace talus {

/// For the fields in which formats name the program that wrote a file.
inline constexpr std::string_view generator_name = "talus";

/// An output that is written aside, and put in place only when it is complete. OwnedFiles says what
/// it may replace there.
class StagedOutput {
 public:
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;

  [[nodiscard]] const Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const OwnedFiles& owned() const { return owned_; }
  /// Removes what the job wrote there before and has not written now, and keeps all other files.
  void publish();

 protected:
  using MakePlace = OutputPlace (*)(const std::filesystem::path&);
  StagedOutput(const std::filesystem::path& target, MakePlace place, std::string job, bool force);
  ~StagedOutput();

  /// Safe to call from several threads.
  void note_checksum(const std::string& name, uint64_t checksum) const;

 private:
  Workspace workspace_;
  OwnedFiles owned_;
  mutable std::mutex mutex_;
  mutable Checksums known_;
};

/// A file, with any side files that are written beside it.
class StagedFile : public StagedOutput {
 public:
  /// `job` is as in Manifest. Throws an Error if `target` is unwritable, busy or not the job's own.
  StagedFile(const std::filesystem::path& target, std::string job, bool force);

  /// Where to write. It has the target's file name, in a folder beside the target.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Where to write a side file. Throws at once, rather than at `publish`, if that would replace a
  /// file that the job does not own.
  std::filesystem::path side_file(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

class StagedFolder : public StagedOutput {
 public:
  /// `job` is as in Manifest. Throws an Error if `target` is unwritable, busy or not the job's own.
  StagedFolder(const std::filesystem::path& target, std::string job, bool force);

  /// The empty folder to write into.
  [[nodiscard]] std::filesystem::path path() const { return workspace().stage(); }
  /// Writes a file under `path`, making folders as needed. Safe to call from several threads.
  void write(const std::string& name, ByteView bytes) const;
  /// Takes over a file of the earlier output as it is.
  void keep(const std::string& name) const;
};

/// Checks early that the job may replace `target`. Throws the Error that constructing a StagedFile
/// or StagedFolder would, as far as the existing files can show it.
void require_replaceable(const std::filesystem::path& target, const std::string& job);

}  // namespace talus
