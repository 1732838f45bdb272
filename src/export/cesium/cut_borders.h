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

  [[nodiscard]] double height_step() const {
    return (double{tile->highest} - tile->lowest) / tile_span;
  }
};

/// Where a tile lies in its source, which is `across` such tiles wide.
struct CutPart {
  CutSource source;
  int across;
  glm::ivec2 place;

  CutPart(const CutSource& whole, TileKey key)
      : source(whole),
        across(1 << (key.level - whole.key.level)),
        place(key.x % across, key.y % across) {}

  /// A vertex of the source, in the part's own u and v, which are whole numbers, and metres.
  [[nodiscard]] glm::dvec3 vertex(size_t i) const {
    const MeshTile& tile = *source.tile;
    return {glm::dvec2(tile.u[i], tile.v[i]) * static_cast<double>(across) -
                glm::dvec2(place) * double{tile_span},
            tile.lowest + source.height_step() * tile.h[i]};
  }
};

/// 0 for the sides whose points share u, and 1 for those that share v.
[[nodiscard]] inline int axis_across(Side side) {
  return side == Side::west || side == Side::east ? 0 : 1;
}

/// The u or v that lies so many steps inside a side.
[[nodiscard]] inline int steps_inside(Side side, int steps) {
  return side == Side::west || side == Side::south ? steps : tile_span - steps;
}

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
