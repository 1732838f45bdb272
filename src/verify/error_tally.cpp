#include "verify/error_tally.h"

#include <algorithm>
#include <array>
#include <glm/trigonometric.hpp>

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/files.h"
#include "png/png_writer.h"

namespace talus::checks {
namespace {

/// Dark blue through green to yellow at 1, red above it, and magenta for missing ground.
glm::dvec3 error_colour(double share) {
  if (std::isinf(share)) return {255, 0, 255};
  if (share > 1.001) return {230, 20, 20};
  const std::array<glm::dvec3, 4> stops{
      {{20, 24, 70}, {40, 110, 160}, {70, 185, 120}, {250, 230, 60}}};
  const double place = std::min(share, 1.0) * 3;
  const size_t below = std::min<size_t>(static_cast<size_t>(place), 2);
  return glm::mix(stops[below], stops[below + 1], place - static_cast<double>(below));
}

glm::ivec2 error_map_size(const Box2& extent, bool in_degrees, int pixels) {
  glm::dvec2 size = glm::max(extent.size(), 1e-9);
  if (in_degrees) size.x *= std::cos(glm::radians(extent.centre().y));
  return glm::max(glm::ivec2(size * (pixels / std::max(size.x, size.y)) + 0.5), 1);
}

}  // namespace

ErrorMap::ErrorMap(const Box2& extent, bool in_degrees, int pixels)
    : extent_(extent),
      in_degrees_(in_degrees),
      size_(error_map_size(extent, in_degrees, pixels)),
      largest_(static_cast<size_t>(size_.x) * size_.y) {}

void ErrorMap::add(glm::dvec2 position, double error) {
  if (in_degrees_ && position.x < extent_.centre().x - 180) position.x += 360;
  const glm::dvec2 share = (position - extent_.low) / glm::max(extent_.size(), 1e-9);
  const glm::ivec2 pixel =
      glm::clamp(share * glm::dvec2(size_), glm::dvec2(0), glm::dvec2(size_ - 1));
  std::atomic<uint32_t>& largest =
      largest_[static_cast<size_t>(size_.y - 1 - pixel.y) * size_.x + pixel.x];
  const uint32_t bits = std::bit_cast<uint32_t>(static_cast<float>(error)) + 1;
  uint32_t known = largest.load(std::memory_order_relaxed);
  while (known < bits && !largest.compare_exchange_weak(known, bits)) {
  }
}

void ErrorMap::write(const std::filesystem::path& path, double full_scale) const {
  std::vector<uint8_t> rgba(4 * largest_.size());
  for (size_t i = 0; i < largest_.size(); ++i) {
    if (largest_[i] == 0) continue;
    const glm::dvec3 colour =
        error_colour(std::bit_cast<float>(largest_[i] - 1) / std::max(full_scale, 1e-9));
    for (int channel = 0; channel < 3; ++channel)
      rgba[4 * i + channel] = static_cast<uint8_t>(colour[channel]);
    rgba[4 * i + 3] = 255;
  }
  const std::string comment = fmt::format("{}; yellow is {:.6g} m", generator_name, full_scale);
  write_file(path, encode_png({.size = size_, .pixel = PngPixel::rgba8, .comment = comment}, rgba));
}

void ErrorTally::raise(glm::dvec2 position, double error) {
  // Ties go to one fixed place, whichever thread came first.
  if (std::tuple(error, position.x, position.y) <= std::tuple(largest_, worst_.x, worst_.y)) return;
  largest_ = error;
  worst_ = position;
}

void ErrorTally::merge(const ErrorTally& other) {
  shares_.resize(std::max(shares_.size(), other.shares_.size()));
  for (size_t rank = 0; rank < other.shares_.size(); ++rank) {
    shares_[rank].count += other.shares_[rank].count;
    shares_[rank].largest = std::max(shares_[rank].largest, other.shares_[rank].largest);
  }
  count_ += other.count_;
  squares_ += other.squares_;
  for (size_t i = 0; i < bins_.size(); ++i) bins_[i] += other.bins_[i];
  raise(other.worst_, other.largest_);
}

void ErrorTally::report(const std::string& prefix, Summary& summary) const {
  summary.set(prefix + "samples", count_);
  if (count_ == 0) return;
  uint32_t bin = 0;
  for (int64_t seen = 0; seen < count_ - count_ / 1000;) seen += bins_[bin++];
  summary.set(prefix + "max_error_m", to_micrometres(largest_));
  summary.set(prefix + "p999_error_m",
              to_micrometres(std::min<double>(std::bit_cast<float>(bin << bin_shift), largest_)));
  summary.set(prefix + "rms_error_m",
              to_micrometres(std::sqrt(squares_ / static_cast<double>(count_))));
  summary.set(prefix + "worst_at", fmt::format("{:.10g}, {:.10g}", worst_.x, worst_.y));
}

}  // namespace talus::checks
