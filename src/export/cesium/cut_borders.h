#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "formats/mesh_tile.h"
#include "talus/core/tile_key.h"

namespace talus {

/// The stored tile that has a globe tile's ground: itself, or its nearest ancestor.
struct CutSource {
  TileKey key;
  const MeshTile* tile = nullptr;
};

/// Nothing where the terrain has no tile at any level.
using FindCutSource = std::function<std::optional<CutSource>(TileKey)>;

struct CutBorderPoint {
  /// From 0 to tile_span, eastwards or northwards.
  double along = 0;
  double height = 0;
  OctNormal normal;
};

/// Sorted by `along`.
using CutProfile = std::vector<CutBorderPoint>;

/// Level beyond its ends. It must not be empty.
[[nodiscard]] CutBorderPoint profile_at(const CutProfile& profile, double along);

struct CutBorder {
  /// At whole positions. Empty if the source has no ground there.
  CutProfile points;
  /// The finest stored tile that reaches there.
  TileKey source;
};

/// The vertices that the tiles on both sides have along this side of `key`.
[[nodiscard]] CutBorder shared_border(TileKey key, Side side, const FindCutSource& find);

}  // namespace talus
