#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace talus {

/// Tells which of a folder's entries are talus's outputs, by their manifests.
class OutputsIn {
 public:
  explicit OutputsIn(const std::filesystem::path& folder);

  struct Output {
    std::string job;
    /// Set for a file whose bytes are no longer the job's.
    bool has_changed = false;
  };
  /// For the file or the subfolder `name`. It may read the file.
  [[nodiscard]] std::optional<Output> find(const std::string& name) const;

 private:
  struct Written {
    std::string job;
    /// Nothing for a folder.
    std::optional<uint64_t> checksum;
  };

  std::filesystem::path folder_;
  std::multimap<std::string, Written> entries_;
};

}  // namespace talus
