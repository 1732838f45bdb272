#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

#include "talus/core/grid.h"

/// The shapes that voids and level stretches make in a grid of heights, where a void is NaN.
namespace talus {

/// Rises from 0 at the voids to 1 at `width` pixels from them.
[[nodiscard]] Grid<float> fade_from_voids(const Grid<float>& heights, int width);

/// For the rectangle of `size` that starts at `corner`: 1 for each pixel of a void that has valid
/// pixels all round, and is under 64 pixels and under `fill_distance` across. The rectangle may
/// reach beyond the grid.
[[nodiscard]] Grid<uint8_t> small_voids(const Grid<float>& heights, int fill_distance,
                                        glm::ivec2 corner, glm::ivec2 size);

/// The pixels that have the same height as one beside them, but not as all eight round them. Those
/// on the grid's own edge are left out.
[[nodiscard]] std::vector<glm::ivec2> edges_of_flats(const Grid<float>& heights);

}  // namespace talus
