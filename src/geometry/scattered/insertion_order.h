#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace talus {

/// The points' numbers in rounds, each eight times as dense as the one before, and each along a
/// Hilbert curve. So each point is near the last, and falls into a triangulation that is even.
/// There are fewer than 2^31, and they span at most 2^30 in plan.
[[nodiscard]] std::vector<uint32_t> insertion_order(std::span<const glm::ivec3> points);

}  // namespace talus
