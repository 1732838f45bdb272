#pragma once

#include <vector>

#include "polygons/height_ranges.h"
#include "polygons/polygon_input.h"
#include "polygons/polygon_output.h"

namespace talus {

struct PolygonTiling {
  /// The ground that tile 0/0/0 covers.
  Box2 root;
  /// For each feature, whether any of the finest tiles draws it.
  std::vector<bool> drawn;
  int64_t tiles_kept = 0;
  /// How many of the finest tiles are less precise than their features need, because of the limit
  /// on depth.
  int64_t tiles_too_coarse = 0;
};

/// Splits the input's pieces, which it uses up, into a quadtree, and hands each tile to `output`.
[[nodiscard]] PolygonTiling make_polygon_tiles(PolygonInput& input, Frame frame,
                                               const HeightRanges& ground,
                                               const PolygonOptions& options, PolygonOutput& output,
                                               const RunOptions& run);

}  // namespace talus
