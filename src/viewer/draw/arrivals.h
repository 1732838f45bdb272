#pragma once

#include <algorithm>

#include "talus/core/summary.h"
#include "talus/runtime/tile_loader.h"
#include "viewer/draw/frame.h"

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

/// Sorts with what is in sight first, and each from near to far.
struct WantedTile {
  bool hidden = false;
  double distance = 0;
  TileKey key;
  uint64_t bytes = 0;

  auto operator<=>(const WantedTile&) const = default;
};

/// Asks for the tiles in sight, keeps the others that are held already, and drops whatever is then
/// over the budget.
template <class Held, class Tile>
void keep_nearest(std::vector<WantedTile> tiles, uint64_t budget, Held& held,
                  TileLoader<Tile>& loader, FrameStats& stats) {
  std::erase_if(tiles,
                [&](const WantedTile& tile) { return tile.hidden && !held.contains(tile.key); });
  std::ranges::sort(tiles, std::less());
  uint64_t bytes = 0;
  for (const WantedTile& tile : tiles) {
    bytes += tile.bytes;
    if (bytes > budget) {
      held.erase(tile.key);
      stats.over_budget = stats.over_budget || !tile.hidden;
    } else if (held.contains(tile.key)) {
      stats.cache_bytes += tile.bytes;
    } else {
      loader.request(tile.key);
    }
  }
  stats.settled = stats.settled && loader.idle();
}

}  // namespace talus::viewer
