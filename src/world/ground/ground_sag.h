#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "store/tile_store.h"

namespace talus {

/// Finds how far a terrain's flat triangles are drawn below the heights between their corners,
/// since the earth is round. Safe to use from several threads.
class GroundSag {
 public:
  explicit GroundSag(std::shared_ptr<const TileStore> terrain);

  /// An upper bound in metres under `area`, for any level from `coarsest_level` to the finest.
  [[nodiscard]] double under(const Box2& area, int coarsest_level) const;

 private:
  static constexpr int cells = 16;
  /// The deepest sag in each cell of a grid over a tile.
  using SagGrid = std::array<std::array<float, cells>, cells>;

  [[nodiscard]] bool has_tile(TileKey key) const;
  [[nodiscard]] double at_or_under(TileKey key, const Box2& area, int coarsest_level) const;
  [[nodiscard]] const SagGrid& grid_of(TileKey key) const;

  std::shared_ptr<const TileStore> terrain_;
  Frame frame_;
  /// What holds everywhere: a heightfield's sag, or that of small mesh tiles.
  double least_ = 0;
  Box2 root_;
  /// The mesh tiles that are large enough to sag by more.
  std::vector<TileKey> keys_;
  mutable std::mutex mutex_;
  mutable std::map<TileKey, SagGrid> grids_;
};

}  // namespace talus
