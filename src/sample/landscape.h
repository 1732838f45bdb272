#pragma once

#include <glm/vec2.hpp>

#include "talus/core/grid.h"
#include "talus/core/run_options.h"

/// The sample's ground. Positions run from 0 to 1, east and north. Only exactly rounded operations
/// are used, so that every machine gives the same heights.
namespace talus::landscape {

inline constexpr double side = 20480;
inline constexpr float lake_level = 300;

/// Smooth noise from about -1 to 1, with one bump to a unit.
[[nodiscard]] float noise(glm::dvec2 position, uint32_t seed);
/// From 0 to 1, and unrelated for any two arguments.
[[nodiscard]] float random_share(uint32_t x, uint32_t y, uint32_t seed);

/// Heights at the centres of at least `cells` squares a side, or of 1024 at most.
[[nodiscard]] Grid<float> erode(int cells, const RunOptions& run);

/// The height at a position, with detail down to `pixel` metres.
[[nodiscard]] float height_at(const Grid<float>& eroded, glm::dvec2 position, double pixel);

}  // namespace talus::landscape
