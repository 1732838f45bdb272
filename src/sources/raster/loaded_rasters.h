#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec2.hpp>
#include <memory>
#include <span>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/grid.h"

namespace talus {

/// The ground at one position.
struct HeightSample {
  /// Bilinear between pixel centres, over voids that are filled. Always finite.
  float height = 0;
  /// Whether the position lies in a valid pixel.
  bool measured = false;
  /// How much of the height comes from data: 1 on it and in small voids, falling to 0 at the fill
  /// distance, where the height is the outside height.
  float weight = 0;
};

/// A run of valid pixel centres, as parallel arrays.
struct PixelRun {
  std::span<const double> x;
  std::span<const double> y;
  std::span<const float> height;
};

/// The rasters under one box, in memory. Every answer is a pure function of the position and the
/// sources, whichever box was loaded, so neighbours agree on their border. For one thread.
class LoadedRasters {
 public:
  struct State;
  explicit LoadedRasters(std::unique_ptr<State> state);
  LoadedRasters(LoadedRasters&&) noexcept;
  LoadedRasters& operator=(LoadedRasters&&) noexcept;
  ~LoadedRasters();

  /// `position` must lie in the box.
  [[nodiscard]] HeightSample at(glm::dvec2 position) const;
  /// The rise in metres for each unit east and north, across a pixel to either side.
  [[nodiscard]] glm::dvec2 gradient(glm::dvec2 position) const;
  /// `at` for every point of a grid, but much faster. The first is at `south_west`.
  [[nodiscard]] Grid<HeightSample> resample(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                            int height) const;

  /// For the same grid: what a geoid has added to the measured heights, and zero elsewhere.
  [[nodiscard]] Grid<float> undulations(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                        int height) const;

  /// Visits each valid pixel centre in the box that no source of higher priority hides, and each
  /// such crease of a mesh.
  void visit_pixels(const std::function<void(const PixelRun&)>& visit) const;
  /// How far a visited position may be from the true one, in the stack's units.
  [[nodiscard]] double position_error() const;

  /// The sorted fractions of the way from `from` to `to` where the ground may bend: there the
  /// segment crosses a row or a column of pixel centres.
  [[nodiscard]] std::vector<double> bends(glm::dvec2 from, glm::dvec2 to) const;

  /// The pixels of files that are voids, with their centres in the box.
  [[nodiscard]] int64_t void_count() const;
  /// False if every position in the box is measured.
  [[nodiscard]] bool has_gaps() const;
  /// Whether loading filled a void in any source, even one that another source covers.
  [[nodiscard]] bool filled() const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace talus
