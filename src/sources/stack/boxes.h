#pragma once

#include <span>
#include <vector>

#include "talus/core/box.h"

/// Boxes in a stack's coordinates. Where those are degrees, longitudes go round.
namespace talus {

/// What to add to a longitude to reach each of its other names. There is one for metres.
[[nodiscard]] std::span<const double> turns_of_longitude(bool in_degrees);

[[nodiscard]] inline Box2 shifted_east(const Box2& box, double shift) {
  return {box.low + glm::dvec2(shift, 0), box.high + glm::dvec2(shift, 0)};
}

/// The part of `box` that `other` covers, in the longitudes of `box`.
[[nodiscard]] Box2 shared_part(const Box2& box, const Box2& other, bool in_degrees);

/// The narrowest box that holds them all. In degrees, `high.x` may pass 180.
[[nodiscard]] Box2 bounds_of_all(std::vector<Box2> boxes, bool in_degrees);

/// About how many metres lie between the boxes, and never much more than that.
[[nodiscard]] double metres_between(const Box2& a, const Box2& b, bool in_degrees);

}  // namespace talus
