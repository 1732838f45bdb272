#pragma once

#include <glm/geometric.hpp>
#include <optional>
#include <vector>

#include "core/plan_cross.h"
#include "talus/core/box.h"
#include "world/network/way.h"

namespace talus {

/// Lines whose own heights differ by more metres pass over each other.
inline constexpr double most_step_at_crossing = 3;

/// The shares of the way from `a` to `b`, and from `c` to `d`, at which their lines meet. Nothing
/// if they are parallel.
[[nodiscard]] inline std::optional<glm::dvec2> meeting_of(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c,
                                                          glm::dvec2 d) {
  const double turn = plan_cross(b - a, d - c);
  if (std::abs(turn) < 1e-6 * glm::distance(a, b) * glm::distance(c, d)) return std::nullopt;
  return glm::dvec2(plan_cross(c - a, d - c), plan_cross(c - a, b - a)) / turn;
}

/// Gives a shared vertex to open ways of one stage that cross in `area`, or of which one ends on
/// the other. Only OpenStreetMap is sure to have drawn one.
void join_crossings(std::vector<Way>& ways, const Box2& area);

}  // namespace talus
