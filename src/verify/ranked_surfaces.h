#pragma once

#include <vector>

#include "verify/reference_surface.h"

namespace talus::checks {

/// Answers questions about the meshes of several sources over a box, of which the first by rank
/// replaces the others.
class RankedSurfaces {
 public:
  struct Entry {
    int rank = 0;
    Surface surface;
  };

  /// `meshes` must outlive this object.
  RankedSurfaces(std::span<const RankedMesh> meshes, const Box2& box);

  [[nodiscard]] const std::vector<Entry>& all() const { return entries_; }
  /// The first that has ground at the point, or null.
  [[nodiscard]] const Entry* owner_of(glm::dvec2 point) const;
  /// Whether one that comes before `rank` has ground within `reach` of the point.
  [[nodiscard]] bool hide(int rank, glm::dvec2 point, double reach) const;
  /// Whether one ends within `reach` of the point, so that rounding decides whose ground it is.
  [[nodiscard]] bool is_on_rim(glm::dvec2 point, double reach) const;

 private:
  std::vector<Entry> entries_;
};

/// The corners of the square that reaches so far from a point.
[[nodiscard]] std::array<glm::dvec2, 4> corners_around(glm::dvec2 point, double reach);

}  // namespace talus::checks
