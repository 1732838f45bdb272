#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace talus {

/// The points' numbers in rounds, each eight times as dense as the one before, and each along a
/// Hilbert curve. So each point is near the last, and falls into a triangulation that is even. All
/// lie from `low` to `high` in plan, and there are fewer than 2^31.
[[nodiscard]] std::vector<uint32_t> insertion_order(std::span<const glm::ivec3> points,
                                                    glm::ivec2 low, glm::ivec2 high);

}  // namespace talus
