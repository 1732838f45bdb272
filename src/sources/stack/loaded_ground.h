#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <span>
#include <vector>

#include "core/reach.h"
#include "talus/core/box.h"
#include "talus/core/grid.h"

namespace talus {

/// The ground at one position.
struct HeightSample {
  static constexpr int16_t no_rank = -1;

  /// Between pixel centres, over voids that are filled. Always finite.
  float height = 0;
  /// How much of the height comes from data: 1 on it and in small voids, and 0 far away, where the
  /// height is the outside height.
  float weight = 0;
  /// Where the ground is drawn to meet a source beside it: how many metres apart vertices should be
  /// to follow that. Infinite elsewhere.
  float grain = INFINITY;
  /// The source in one of whose valid pixels the position lies.
  int16_t rank = no_rank;
  /// Whether it lies in a void that `small_voids` counts.
  bool in_small_void = false;

  [[nodiscard]] bool measured() const { return rank != no_rank; }
  [[nodiscard]] bool is_in_join() const { return std::isfinite(grain); }
  /// Whether the height is of talus's making: more than its source's pixels or sea level give.
  [[nodiscard]] bool is_shaped() const { return is_in_join() || (!measured() && weight > 0); }
};

/// A run of valid pixel centres, as parallel arrays.
struct PixelRun {
  std::span<const double> x;
  std::span<const double> y;
  std::span<const float> height;
  /// Their source.
  int rank = 0;
  /// Whether they are MissedPoints::narrows.
  bool is_narrow = false;
};

using PixelVisitor = std::function<void(const PixelRun&)>;

/// The sources under one box, in memory. Every answer is a pure function of the position and the
/// sources, whichever box was loaded, so neighbours agree on their border. For one thread.
class LoadedGround {
 public:
  struct State;
  explicit LoadedGround(std::unique_ptr<State> state);
  LoadedGround(LoadedGround&&) noexcept;
  LoadedGround& operator=(LoadedGround&&) noexcept;
  ~LoadedGround();

  /// `position` must lie in the box.
  [[nodiscard]] HeightSample at(glm::dvec2 position) const;
  /// The same, but the height is only the part that comes from data.
  [[nodiscard]] HeightSample from_data_at(glm::dvec2 position) const;
  /// The rise in metres for each unit east and north, across a pixel to either side.
  [[nodiscard]] glm::dvec2 gradient(glm::dvec2 position) const;
  /// `at` for every point of a grid, but much faster. The first is at `south_west`.
  [[nodiscard]] Grid<HeightSample> resample(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                            int height) const;

  /// As HeightSample::measured, but much faster where it is false.
  [[nodiscard]] bool is_measured(glm::dvec2 position) const;
  /// Whether a position lies in a valid pixel of the source of this rank, hidden or not.
  [[nodiscard]] bool is_measured_by(int rank, glm::dvec2 position) const;
  /// What a geoid has added to the height at a position that the source of this rank has measured.
  [[nodiscard]] float undulation(glm::dvec2 position, int rank) const;
  /// The visible pixel centres on the edges of stretches that are level in their files.
  [[nodiscard]] std::vector<glm::dvec3> edges_of_flats() const;

  /// Visits each valid pixel centre in the box that no source of higher priority hides, and each
  /// such crease of a mesh or point of a cloud. `visit_cloud` gets those points too, and the ones
  /// that are up to half a pixel outside the box.
  void visit_pixels(const PixelVisitor& visit, const PixelVisitor& visit_cloud = nullptr) const;
  /// How far a visited position may be from the true one, in the stack's units.
  [[nodiscard]] double position_error() const;

  /// The sorted fractions of the way from `from` to `to` where the ground may bend: there the
  /// segment crosses a row or a column of pixel centres.
  [[nodiscard]] std::vector<double> bends(glm::dvec2 from, glm::dvec2 to) const;

  /// The pixels of files that are voids, with their centres in the box.
  [[nodiscard]] int64_t void_count() const;
  /// False if every position in the box is measured.
  [[nodiscard]] bool has_gaps() const;
  /// Whether some source may be drawn to meet another in the box.
  [[nodiscard]] bool may_have_joins() const;
  /// What the answers so far have depended on.
  [[nodiscard]] Reach reach() const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace talus
