#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <filesystem>
#include <glm/vec2.hpp>
#include <string>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/summary.h"

namespace talus::checks {

/// The largest error in each pixel of a picture of the ground. Safe to use from several threads.
class ErrorMap {
 public:
  /// `pixels` is the longer side. In degrees, `extent` may pass 180.
  ErrorMap(const Box2& extent, bool in_degrees, int pixels);

  /// An infinite error marks ground that the terrain lacks.
  void add(glm::dvec2 position, double error);
  /// Writes a PNG, north up, whose colours run from no error to `full_scale` metres.
  void write(const std::filesystem::path& path, double full_scale) const;

 private:
  Box2 extent_;
  bool in_degrees_;
  glm::ivec2 size_;
  /// A float's bits plus one, which sort as the floats do. Zero where nothing was measured.
  std::vector<std::atomic<uint32_t>> largest_;
};

[[nodiscard]] inline double to_micrometres(double metres) { return std::round(metres * 1e6) / 1e6; }

/// Statistics of distances between a terrain and its source.
class ErrorTally {
 public:
  /// `map` may be null.
  explicit ErrorTally(ErrorMap* map) : map_(map) {}

  /// What was measured of one source.
  struct Share {
    int64_t count = 0;
    double largest = 0;
  };

  void add(glm::dvec2 position, double error, size_t rank) {
    if (map_ != nullptr) map_->add(position, error);
    if (!(error < 1e30)) return;
    if (rank >= shares_.size()) shares_.resize(rank + 1);
    ++shares_[rank].count;
    shares_[rank].largest = std::max(shares_[rank].largest, error);
    ++count_;
    squares_ += error * error;
    ++bins_[std::bit_cast<uint32_t>(static_cast<float>(error)) >> bin_shift];
    if (error >= largest_) raise(position, error);
  }
  void merge(const ErrorTally& other);

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] double largest() const { return largest_; }
  [[nodiscard]] Share share_of(size_t rank) const {
    return rank < shares_.size() ? shares_[rank] : Share{};
  }
  /// Sets `prefix` followed by "samples", "max_error_m", "p999_error_m", "rms_error_m", "worst_at".
  void report(const std::string& prefix, Summary& summary) const;

 private:
  /// Leaves a float's exponent and six bits more, so a bin is under 2% wide.
  static constexpr int bin_shift = 17;

  void raise(glm::dvec2 position, double error);

  ErrorMap* map_;
  std::vector<Share> shares_;
  int64_t count_ = 0;
  double squares_ = 0;
  double largest_ = 0;
  glm::dvec2 worst_{-INFINITY};
  std::vector<int64_t> bins_ = std::vector<int64_t>(size_t{1} << (31 - bin_shift));
};

}  // namespace talus::checks
