#pragma once

#include <optional>

#include "world/solids/facet.h"

namespace talus {

/// A level cut across a line.
struct Section {
  glm::dvec3 centre;
  /// Where one metre to the right of the line lies. At a bend it is longer, along the mitre.
  glm::dvec2 right;
  /// Half the width, and the distance from the line's start.
  double half = 0;
  double along = 0;

  [[nodiscard]] glm::dvec3 at(double to_the_right, double above = 0) const {
    return centre + glm::dvec3(right * to_the_right, above);
  }
  [[nodiscard]] glm::dvec2 ahead() const { return glm::normalize(glm::dvec2(-right.y, right.x)); }
};
using Ribbon = std::vector<Section>;

/// How another line goes on from the end of one, so that both are cut along the same mitre.
struct RibbonJoint {
  /// A unit vector from the end along the other line.
  glm::dvec2 onward;
  double half = 0;
};

[[nodiscard]] Ribbon ribbon_of(std::span<const glm::dvec3> line, double half,
                               const std::array<std::optional<RibbonJoint>, 2>& joints = {});
[[nodiscard]] Section section_at(const Ribbon& ribbon, double along);
/// The part between two distances along it.
[[nodiscard]] Ribbon part_of(const Ribbon& ribbon, double from, double to);

/// Its surface, `wider` metres more on each side, as triangles that face up. Their u runs across it
/// from 0 to 1, and v along it in metres.
[[nodiscard]] std::vector<Facet> ribbon_triangles(const Ribbon& ribbon, double wider = 0);

[[nodiscard]] inline Corners3 corners_of(const Facet& triangle) {
  return {triangle[0].at, triangle[1].at, triangle[2].at};
}

}  // namespace talus
