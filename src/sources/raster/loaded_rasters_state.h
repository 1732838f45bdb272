#pragma once

#include <memory>
#include <vector>

#include "sources/raster/loaded_mosaic.h"
#include "sources/raster/loaded_rasters.h"

namespace talus {

struct LoadedRasters::State {
  /// Keeps alive the placed mosaics that the entries of `loaded` point to.
  std::shared_ptr<const void> owner;
  Box2 box;
  float outside_height = 0;
  /// In order of priority.
  std::vector<LoadedMosaic> loaded;
};

}  // namespace talus
