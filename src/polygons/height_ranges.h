#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "talus/cook/polygon_options.h"
#include "talus/core/run_options.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// Gives shapes the heights between which the ground under them is drawn.
class HeightRanges {
 public:
  /// Without a `terrain`, the options' fixed range is used. Throws an Error if it has no ground.
  HeightRanges(const std::shared_ptr<const TileStore>& terrain, const PolygonOptions& options,
               const RunOptions& run);

  /// Changes when any range might.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

  /// `box` is the ground that the tile covers. Safe to call from several threads.
  void set_heights(PolygonTile& tile, const Box2& box) const;

 private:
  [[nodiscard]] HeightRange under(const PolygonTile& tile, const PolygonShape& shape,
                                  const Box2& bounds, int coarsest_level) const;
  [[nodiscard]] HeightRange under(const Box2& area, int coarsest_level) const;

  /// An archive's mesh tiles and its heightfield, where it has both.
  std::vector<Terrain> surfaces_;
  HeightRange assumed_;
  bool shown_levels_;
  std::string fingerprint_;
};

}  // namespace talus
