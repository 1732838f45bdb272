#pragma once

#include <memory>
#include <vector>

#include "sources/raster/ground.h"
#include "sources/raster/sheet.h"

namespace talus {

struct Ground::State {
  /// Keeps the mosaics that the sheets point to alive.
  std::shared_ptr<const void> owner;
  Box2 box;
  float outside_height = 0;
  /// In order of priority.
  std::vector<Sheet> sheets;
};

}  // namespace talus
