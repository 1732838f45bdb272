#include "sources/raster/void_markers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace talus {
namespace {

constexpr auto usual_markers = std::to_array<float>(
    {-2147483648.0F, -9999999, -1000000,  -999999,  -99999, -88888,  -32768,   -32767,
     -32766,         -10000,   -9999.99F, -9999.9F, -9999,  -9998,   -9990,    -8888,
     -999.99F,       -999.9F,  -999,      -99.99F,  9999,   9999.9F, 9999.99F, 32767,
     65535,          99999,    999999,    1000000,  9999999});
/// No marker lies between these.
constexpr float highest_low_marker = -99;
constexpr float lowest_high_marker = 9998;

/// Nothing farther than this from zero is a height, in any world.
constexpr double farthest_height = 1e7;
/// Hardly any ground on Earth is higher.
constexpr double highest_summit = 9000;
/// How many pixels from other ground a level patch at a marker's value is still seen to be ground.
constexpr int marker_reach = 32;

template <class T>
bool holds_any(std::span<const T> values, std::span<const float> markers) {
  // Both loops vectorise, and the first spares most rows of land the second.
  int found = 0;
  for (const T value : values)
    found |= int{value < highest_low_marker} | int{value > lowest_high_marker};
  return found != 0 && std::ranges::any_of(markers, [values](float marker) {
           int equal = 0;
           for (const T value : values) equal |= int{static_cast<float>(value) == marker};
           return equal != 0;
         });
}

/// The values around a window that are neither voids nor markers.
template <class T>
class SureGround {
 public:
  SureGround(Grid<T> values, std::span<const float> markers, HeightScale scale)
      : values_(std::move(values)), least_step_(5 / std::abs(scale.scale)) {
    for (T& value : values_.values()) {
      if (!(std::abs(value * scale.scale + scale.offset) <= farthest_height) ||
          std::ranges::count(markers, static_cast<float>(value)) > 0) {
        value = NAN;
        continue;
      }
      lowest_ = std::min<double>(lowest_, value);
      highest_ = std::max<double>(highest_, value);
    }
  }

  /// NaN where there is none.
  [[nodiscard]] double at(glm::ivec2 pixel) const {
    const bool is_inside =
        pixel.x >= 0 && pixel.y >= 0 && pixel.x < values_.width() && pixel.y < values_.height();
    return is_inside ? values_(pixel.x, pixel.y) : NAN;
  }

  /// Whether the ground runs on into `value` at `pixel` from any side, with no cliff between.
  [[nodiscard]] bool leads_to(double value, glm::ivec2 pixel) const {
    const double small_step = std::max(std::abs(value) / 50, least_step_);
    const double largest_step = std::max(std::abs(value) / 2, small_step);
    if (value < lowest_ - largest_step || value > highest_ + largest_step) return false;
    for (const glm::ivec2 way : std::to_array<glm::ivec2>({{1, 0}, {-1, 0}, {0, 1}, {0, -1}})) {
      const double step = at(pixel + way) - value;
      const bool is_between = step * (at(pixel - way) - value) < 0;
      const double next_step = std::abs(at(pixel + 2 * way) - at(pixel + way));
      if (is_between || (std::abs(step) <= 3 * next_step && std::abs(step) <= largest_step))
        return true;
      int distance = 1;
      while (distance < marker_reach && std::isnan(at(pixel + distance * way))) ++distance;
      if (std::abs(at(pixel + distance * way) - value) <= small_step) return true;
    }
    return false;
  }

 private:
  Grid<T> values_;
  double least_step_;
  double lowest_ = INFINITY;
  double highest_ = -INFINITY;
};

}  // namespace

VoidMarkers::VoidMarkers(Values values, HeightScale scale, const PixelGrid& grid)
    : scale_(scale), whole_{0, 0, grid.width, grid.height} {
  if (values != Values::shades) markers_.assign(usual_markers.begin(), usual_markers.end());
  constexpr float middle = 32767;
  if (values == Values::measured_unsigned &&
      std::abs(middle * scale.scale + scale.offset) < highest_summit) {
    std::erase(markers_, middle);
  }
}

template <class T>
Grid<T> VoidMarkers::without_markers(const Window& window,
                                     const std::function<Grid<T>(const Window&)>& read) const {
  Grid<T> stored = read(window);
  const HeightScale to_metres = scale_;
  const auto is_no_height = [to_metres](T value) {
    return std::abs(value * to_metres.scale + to_metres.offset) > farthest_height;
  };
  bool has_markers = false;
  for (int y = 0; y < window.height; ++y) {
    const std::span<T> row = stored.row(y);
    has_markers = has_markers || holds_any<T>(row, markers_);
    for (T& value : row) {
      if (!is_no_height(value)) continue;
      remember(value);
      value = NAN;
    }
  }
  if (!has_markers) return stored;

  const Window around = window.grown(marker_reach).intersection(whole_);
  const SureGround<T> ground(around == window ? stored : read(around), markers_, scale_);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      const glm::ivec2 pixel(window.x - around.x + x, window.y - around.y + y);
      T& value = stored(x, y);
      if (std::isnan(value) || !std::isnan(ground.at(pixel)) || ground.leads_to(value, pixel))
        continue;
      remember(value);
      value = NAN;
    }
  }
  return stored;
}

template Grid<float> VoidMarkers::without_markers(
    const Window&, const std::function<Grid<float>(const Window&)>&) const;
template Grid<double> VoidMarkers::without_markers(
    const Window&, const std::function<Grid<double>(const Window&)>&) const;

void VoidMarkers::report(const std::string& path, Summary& summary) const {
  if (std::isnan(lowest_found_.load())) return;
  summary.warn(
      fmt::format("{0}: has pixels of {1}, which is no real height there, and they were taken as "
                  "voids. Pass --nodata {1} to say so.",
                  path, lowest_found_.load()));
}

/// Keeps the lowest, so that the warning does not depend on which thread came last.
void VoidMarkers::remember(double marker) const {
  double lowest = lowest_found_.load();
  while (!(lowest <= marker) && !lowest_found_.compare_exchange_weak(lowest, marker)) {
  }
}

}  // namespace talus
