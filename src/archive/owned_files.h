#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "archive/manifest.h"

namespace talus {

/// The manifest of the output at `place`, or nothing if talus has made none there.
[[nodiscard]] std::optional<Manifest> manifest_at(const OutputPlace& place);

/// The checksum of a plain file. Nothing for a link, a folder, or a file that cannot be read.
[[nodiscard]] std::optional<uint64_t> checksum_of_file(const std::filesystem::path& path);

/// Decides which files a job may replace: those whose bytes are still the ones that it wrote.
/// Safe to use from several threads.
class OwnedFiles {
 public:
  /// Reads every file in the manifest. Without `force`, throws an Error that names the files that
  /// have changed, or says that the output is another job's or someone else's. Messages give the
  /// output as `shown`.
  OwnedFiles(OutputPlace place, const std::filesystem::path& shown, std::string job, bool force);

  [[nodiscard]] const OutputPlace& place() const { return place_; }
  [[nodiscard]] const std::string& job() const { return job_; }
  [[nodiscard]] bool force() const { return force_; }

  /// The files that were still as talus wrote them when this object was constructed.
  [[nodiscard]] const Manifest& intact() const { return intact_; }
  [[nodiscard]] std::optional<uint64_t> checksum(const std::string& name) const;
  /// Whether the file is among the `intact` ones and has not changed since.
  [[nodiscard]] bool holds(const std::string& name) const { return holds(name, place_.folder); }
  /// The same, for when the file has been moved to `folder`.
  [[nodiscard]] bool holds(const std::string& name, const std::filesystem::path& folder) const;
  /// Whether the manifest on disk is this job's, and all that it lists was there and unchanged.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  /// Whether `name` is a file that is reached through no link.
  [[nodiscard]] bool is_plain_file(const std::string& name) const;

  /// Throws an Error that names whatever writing these files would destroy, unless `force` allows
  /// it.
  void require_free(const std::vector<std::string>& names) const;

 private:
  [[nodiscard]] std::optional<std::string> obstacle_above(const std::string& name,
                                                          std::string& known_clear) const;
  void require_no_other_files() const;
  [[noreturn]] void refuse(const std::vector<std::string>& names, std::string_view one,
                           std::string_view several) const;

  OutputPlace place_;
  std::filesystem::path shown_;
  std::string job_;
  bool force_;
  Manifest intact_;
  /// Each intact file's identity, which lets `holds` check it without reading it again.
  std::map<std::string, std::string> identities_;
  bool is_complete_ = false;
};

}  // namespace talus
