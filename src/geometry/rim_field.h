#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <span>
#include <vector>

namespace talus {

/// A pixel on the edge of some data.
struct RimPoint {
  /// In metres. It lies in a plane or on a sphere.
  glm::dvec3 position{0};
  /// Its column and row, counted from any fixed place.
  glm::uvec2 pixel{0};
  float height = 0;
  /// How far it lies above other ground.
  float lift = 0;
};

/// A rim as it is seen from one place.
struct RimView {
  /// In metres, and smooth: it has no crease where two parts of the rim are equally near.
  double distance = 0;
  /// Averages of the points' values, over a stretch of the rim about as long as it is far. So
  /// detail fades with distance, and leaves no streaks.
  double height = 0;
  double lift = 0;
};

/// Carries the values of a rim outwards, by inverse distance. Far points are taken in groups, as in
/// Barnes and Hut, "A hierarchical O(N log N) force-calculation algorithm" (1986), but a group
/// turns into its parts gradually, so that the result has no steps.
class RimField {
 public:
  /// Points count only within `reach` metres. A pixel that is given twice counts once.
  RimField(std::vector<RimPoint> points, double reach);

  /// Nothing if no point is within reach.
  [[nodiscard]] std::optional<RimView> at(const glm::dvec3& position) const;
  /// In an order that does not depend on how they were given.
  [[nodiscard]] std::span<const RimPoint> points() const { return points_; }

 private:
  struct Group {
    glm::dvec3 centre{0};
    double radius = 0;
    float height = 0;
    float lift = 0;
    uint32_t first = 0;
    uint32_t count = 0;
    /// The first of its two halves, or zero if it is not divided.
    uint32_t halves = 0;
  };
  struct Sums;

  void divide(uint32_t group);
  void add(const Group& group, const glm::dvec3& position, double share, Sums& sums) const;

  std::vector<RimPoint> points_;
  std::vector<Group> groups_;
  double reach_;
};

}  // namespace talus
