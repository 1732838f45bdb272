#pragma once

#include <memory>
#include <vector>

#include "sources/raster/loaded_mosaic.h"
#include "sources/raster/loaded_rasters.h"

namespace talus {

struct LoadedRasters::State {
  /// Keeps the mosaics that the mosaics point to alive.
  std::shared_ptr<const void> owner;
  Box2 box;
  float outside_height = 0;
  /// In order of priority.
  std::vector<LoadedMosaic> loaded;
};

}  // namespace talus
