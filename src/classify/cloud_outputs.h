#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "archive/staged_output.h"
#include "talus/classify/classify_options.h"

namespace talus {

/// Where the copies of some clouds go: to one file, or into a folder.
class CloudOutputs {
 public:
  /// Throws an Error if `output` does not suit the clouds, holds one of them, or may not be
  /// replaced.
  CloudOutputs(std::span<const std::string> clouds, const std::filesystem::path& output,
               std::optional<CloudFormat> format, bool force);

  /// Where to write a cloud's copy. Its folder exists.
  [[nodiscard]] const std::filesystem::path& path(size_t cloud) const { return paths_[cloud]; }
  [[nodiscard]] bool is_compressed(size_t cloud) const;
  /// Writes a .prj file beside a cloud's copy.
  void write_crs(size_t cloud, const std::string& wkt) const;
  void publish();

 private:
  std::optional<StagedFile> file_;
  std::optional<StagedFolder> folder_;
  std::vector<std::filesystem::path> paths_;
};

}  // namespace talus
