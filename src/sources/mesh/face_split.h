#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace talus {

/// Triangles, as positions in `corners`, that cover a roughly flat face at any slope. Inner rings
/// begin at `hole_starts`. A convex face becomes a fan around its first corner, as it is drawn.
[[nodiscard]] std::vector<glm::uvec3> split_face(std::span<const glm::dvec3> corners,
                                                 std::span<const uint32_t> hole_starts);

}  // namespace talus
