#pragma once

#include <span>
#include <vector>

#include "core/feature.h"

namespace talus {

enum class Keep : uint8_t { below, above };

/// Appends to `out` the part of a ring on one side of the line where coordinate `axis` is `at`.
///
/// Parts that the cut separates stay joined by edges along the line, which cancel in pairs. An edge
/// is cut at the same point whichever way it runs and whichever side is kept.
void clip_ring(std::span<const glm::dvec2> ring, int axis, double at, Keep keep,
               std::vector<glm::dvec2>& out);

/// The same against all four sides of a box.
[[nodiscard]] Ring clip_ring(Ring ring, const Box2& box);

}  // namespace talus
