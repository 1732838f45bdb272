#pragma once

#include "export/cesium/cut_borders.h"

namespace talus {

/// The globe's tile `key`, as the part of its source that lies over it. The surface is the same but
/// for rounding, and for a thin rim that leads to the borders of `shared_border`.
/// Nothing if it has no source.
[[nodiscard]] std::optional<MeshTile> cut_globe_tile(TileKey key, const FindCutSource& find);

/// How far in metres rounding can take a tile of `level` from the source that it is cut from.
[[nodiscard]] double cut_rounding(const CutSource& source, int level);

}  // namespace talus
