#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sources/cloud/cloud_file.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Which points of some clouds are bare earth. It holds one bit for each point.
class GroundFlags {
 public:
  /// Filters the files as one cloud.
  GroundFlags(std::span<const CloudFile> files, const RunOptions& run, Summary& summary);

  /// `point` counts from the start of its file.
  [[nodiscard]] bool is_ground(size_t file, uint64_t point) const {
    const uint64_t number = starts_[file] + point;
    return (bits_[number / 64] >> number % 64 & 1) != 0;
  }
  [[nodiscard]] uint64_t point_count() const { return starts_.back(); }
  [[nodiscard]] uint64_t ground_count() const;

 private:
  /// The number of each file's first point, and then the count of all.
  std::vector<uint64_t> starts_{0};
  std::vector<uint64_t> bits_;
};

}  // namespace talus
