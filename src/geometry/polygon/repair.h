#pragma once

#include <span>
#include <vector>

#include "core/feature.h"
#include "geometry/polygon/sweep.h"

namespace talus {

/// Winds outlines counter-clockwise and holes clockwise.
void orient_rings(Polygon& polygon);

/// Whether the polygons make a valid multipolygon by the OGC's rules.
[[nodiscard]] bool are_valid_polygons(std::span<const Polygon> polygons);

/// A valid multipolygon of all that the outlines enclose, less their holes. What has no area is
/// dropped. Every ring must have three vertices or more.
[[nodiscard]] std::vector<Polygon> repair_polygons(std::span<const Polygon> polygons);

/// Rings that Sweep accepts, around what lies inside an odd number of `rings`.
[[nodiscard]] LatticeRings untangle_rings(const LatticeRings& rings);

}  // namespace talus
