#pragma once

#include "sources/raster/placed_mosaic.h"

namespace talus {

/// Adds the mosaic's geoid to the heights of one of its windows. A pixel gets the same amount in
/// every window. The geoid need not cover the voids.
void add_geoid(const PlacedMosaic& placed, const Window& window, Grid<float>& heights);

}  // namespace talus
