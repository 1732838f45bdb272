#pragma once

namespace talus {

/// What a game heightmap or a tile of encoded colours cannot say about itself.
struct HeightmapOptions {
  /// Metres between the samples of a raster that has no georeferencing.
  double pixel_size = 1;
};

}  // namespace talus
