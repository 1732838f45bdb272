#pragma once

#include <cstdint>
#include <glm/vec2.hpp>

#include "talus/runtime/patches.h"

namespace talus {

/// Whether a patch's vertex lies on one of `edges`.
[[nodiscard]] inline bool on_edges(glm::ivec2 v, int patch_quads, uint8_t edges) {
  const int own = (v.x == 0 ? west_edge : 0) | (v.y == 0 ? south_edge : 0) |
                  (v.x == patch_quads ? east_edge : 0) | (v.y == patch_quads ? north_edge : 0);
  return (own & edges) != 0;
}

/// The vertex that `v` slides onto.
[[nodiscard]] inline glm::ivec2 morph_target(glm::ivec2 v) { return v - (v & 1); }

}  // namespace talus
