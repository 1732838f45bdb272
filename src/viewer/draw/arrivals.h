#pragma once

#include <algorithm>

#include "talus/core/summary.h"
#include "talus/runtime/tile_loader.h"

namespace talus::viewer {

/// Calls take(key, tile) for each tile that has loaded, and warns of each that could not. They come
/// in the order of their keys, whichever thread was quicker.
template <class Tile, class Key, class Take>
void take_arrivals(TileLoader<Tile, Key>& loader, Summary& summary, const Take& take) {
  auto arrivals = loader.collect();
  std::ranges::sort(arrivals, {}, &TileLoader<Tile, Key>::Arrival::key);
  for (auto& [key, tile, error] : arrivals) {
    if (tile) {
      take(key, std::move(*tile));
    } else {
      summary.warn(error);
    }
  }
}

}  // namespace talus::viewer
