#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace talus {

/// Tells which of a folder's entries are talus's outputs, by their manifests.
class OutputsIn {
 public:
  explicit OutputsIn(std::filesystem::path folder);

  /// The job that wrote the file `name` as it is now, or the output folder of that name.
  [[nodiscard]] std::optional<std::string> job_of(const std::string& name) const;

 private:
  struct Written {
    std::string job;
    uint64_t checksum = 0;
  };

  std::filesystem::path folder_;
  std::multimap<std::string, Written> files_;
};

}  // namespace talus
