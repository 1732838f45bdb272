#include "polygons/height_ranges.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/globe.h"
#include "formats/vctr/polygon_tree.h"
#include "polygons/tile_shapes.h"
#include "store/tile_store.h"

namespace talus {
namespace {

/// Metres of ground beside a shape that its height range may take in.
constexpr double range_slack = 6;

/// The coarsest terrain level that Cesium draws, at 2 pixels, while it draws this tile at 16.
int coarsest_shown_level(double tile_diagonal) {
  const double parent_error = tile_diagonal / usual_coarsest_steps;
  int level = 0;
  while (level < TileKey::max_level && globe::level_error(level + 1) >= parent_error) ++level;
  return level;
}

}  // namespace

HeightRanges::HeightRanges(const std::shared_ptr<const TileStore>& terrain,
                           const PolygonOptions& options, const RunOptions& run)
    : assumed_{options.height_range.x, options.height_range.y},
      shown_levels_(options.shown_levels) {
  fingerprint_ = fmt::format("{} {}", options.height_range.x, options.height_range.y);
  if (!terrain) return;
  const TerrainTable& table = terrain->table();
  ground_ = GroundRanges(terrain, run);
  fingerprint_ = (shown_levels_ ? "shown" : "all") + ground_.fingerprint();
  assumed_ = {table.lowest, table.highest};
  if (ground_.surfaces().empty()) {
    fail("{}: has no ground. Cook or bake one into it, or leave out --terrain.",
         terrain->path().string());
  }
}

void HeightRanges::set_heights(PolygonTile& tile, const Box2& box) const {
  const bool on_globe = tile.frame == Frame::globe;
  const double diagonal = diagonal_in_metres(tile.frame, box);
  // A parent that was made from its children may have twice the usual error.
  const int shown = on_globe ? coarsest_shown_level(diagonal * (shown_levels_ ? 2 : 1)) : 0;
  // Room for the depth buffer's rounding, from as far away as the tile is seen.
  const double margin = 0.25 + diagonal * 1e-4;
  // The terrain's own triangles are flat too, and sag by up to its level's error.
  const double terrain_tile =
      diagonal_in_metres(Frame::globe, tile_box(globe::root(), {shown, 0, (1 << shown) / 2}));
  const double terrain_sag =
      on_globe ? std::min(globe::level_error(shown), flat_cap_sag(terrain_tile)) : 0;

  for (PolygonShape& shape : tile.shapes) {
    Box2 bounds;
    for (const uint32_t index : tile.indices_of(shape)) bounds.add(tile.positions[index]);
    HeightRange range = assumed_;
    if (!ground_.surfaces().empty()) {
      const HeightRange ground = ground_.under(tile.positions, tile.indices_of(shape), bounds,
                                               shown_levels_ ? shown : 0, range_slack);
      if (!ground.empty()) range = ground;
      range = {range.low - margin - terrain_sag, range.high + margin};
    }
    if (on_globe) range.high += flat_cap_sag(diagonal_in_metres(tile.frame, bounds));
    // To a sixteenth of a metre, which a float holds exactly and which compresses well.
    shape.lowest = static_cast<float>(std::floor(range.low * 16) / 16);
    shape.highest = static_cast<float>(std::ceil(range.high * 16) / 16);
  }
}

}  // namespace talus
