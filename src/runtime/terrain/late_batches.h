#pragma once

#include <optional>
#include <span>

#include "runtime/terrain/surface.h"

/// Batches of point queries. Where a source answers later, their tiles are fetched together.
namespace talus {

void heights_of_batch(const Terrain& terrain, std::span<const glm::dvec2> points,
                      std::span<double> answers, Interpolation interpolation);
void grounds_of_batch(const Terrain& terrain, std::span<const glm::dvec2> points,
                      std::span<std::optional<GroundPoint>> answers);

}  // namespace talus
