// Errors and counts are worked out only when they are asked for, since no query or stream uses
// them.

#include <cmath>

#include "core/rounding.h"
#include "runtime/edits/edit_levels.h"
#include "runtime/terrain/terrain_data.h"
#include "talus/runtime/edits.h"

namespace talus {
namespace {

/// The largest gap, in codes, between what the edits add to a tile's surface and what they add to
/// its children's. Infinite where they filled a hole, since the stored height there is not known.
double gap_of_rises(const HeightfieldLayout& layout, TileKey key, const EditNode& node) {
  GridSpan changed;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (const auto& child = node.children[quadrant])
      changed.add(child->heights.changed_since(0).moved(child_corner(quadrant)));
  }
  const GridSpan quads = GridSpan{(changed.first - 1) / 2, changed.last / 2}.within(
      {{0, 0}, layout.used_samples(key) - 2});
  SpanGrid<double> rises({2 * quads.first, 2 * quads.last + 2});
  bool has_filled = false;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (!node.children[quadrant]) continue;
    node.children[quadrant]->heights.visit(
        rises.span.moved(-child_corner(quadrant)).within(all_texels), 0,
        [&](glm::ivec2 texel, const EditedSample& sample) {
          if (sample.now == sample.base || sample.now == HeightWords::unknown) return;
          has_filled |= sample.base == HeightWords::unknown;
          rises[child_corner(quadrant) + texel] = static_cast<double>(sample.now) - sample.base;
        });
  }
  if (has_filled) return INFINITY;

  const int stride = layout.stride(key.level);
  const glm::ivec2 whole_quads = (layout.size - 1) / stride - corner_of(key);
  const glm::ivec2 last_below = last_texel_below(layout, key);
  double gap = 0;
  quads.each([&](glm::ivec2 quad) {
    const auto rise = [&](glm::ivec2 at) { return rises[glm::min(2 * quad + at, last_below)]; };
    if (quad.x >= whole_quads.x || quad.y >= whole_quads.y) {
      // The edge makes this quad narrow. Both surfaces stay within the range of its samples.
      HeightRange range;
      GridSpan{{0, 0}, {2, 2}}.each([&](glm::ivec2 at) { range.add(rise(at)); });
      gap = std::max(gap, range.high - range.low);
      return;
    }
    // The triangles nest, so the gap is largest at the middle of an edge.
    constexpr std::array<std::array<int, 4>, 5> edges{
        {{0, 0, 2, 0}, {0, 0, 0, 2}, {2, 0, 2, 2}, {0, 2, 2, 2}, {0, 0, 2, 2}}};
    for (const auto& edge : edges) {
      const glm::ivec2 from(edge[0], edge[1]);
      const glm::ivec2 to(edge[2], edge[3]);
      gap = std::max(gap, std::abs(rise((from + to) / 2) - (rise(from) + rise(to)) / 2));
    }
  });
  return gap;
}

uint32_t edited_count(const Heightfield& field, const TileEntry& stored, const EditNode& node) {
  if (node.range.empty()) return 0;
  const GridSpan used = used_texels(field.tiles().layout, stored.key);
  // An array's coarse tiles count their holes too.
  if (field.words().are_floats && stored.key.level < field.tiles().depth)
    return used.size().x * used.size().y;
  int64_t count = stored.count;
  node.heights.visit(used, 0, [&](glm::ivec2 /*texel*/, const EditedSample& sample) {
    count += (sample.base == HeightWords::unknown ? 1 : 0) - (sample.is_hole ? 1 : 0);
  });
  return static_cast<uint32_t>(std::clamp<int64_t>(count, 1, used.size().x * used.size().y));
}

/// Updates the entries of a tile and those beneath it. Returns the most metres that the edits add
/// to its error: the surface is linear in the heights, so the stored ground's error and theirs add
/// up.
double update_entries(const Heightfield& field, TileKey key, const EditNode* node,
                      std::vector<TileEntry>& index) {
  if (node == nullptr || node->ground_version == 0) return 0;
  const HeightTiles& tiles = field.tiles();
  TileEntry& entry = index[tiles.slot(key)];
  entry.count = edited_count(field, entry, *node);
  entry.lowest = node->range.empty() ? 0 : float_below(node->range.low);
  entry.highest = node->range.empty() ? 0 : float_above(node->range.high);
  if (key.level == tiles.depth) return 0;

  double added = 0;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    added = std::max(
        added, update_entries(field, key.child(quadrant), node->children[quadrant].get(), index));
  }
  // An array's index gives no errors.
  if (field.words().are_floats) return 0;
  added += gap_of_rises(tiles.layout, key, *node) * tiles.layout.step;
  const double whole_span = double{entry.highest} - entry.lowest + tiles.layout.step / 2;
  if (added > 0) entry.error = float_above(std::min(entry.error + added, whole_span));
  return added;
}

}  // namespace

std::vector<TileEntry> TerrainEditor::index() const {
  const Heightfield& field = *terrain_.data().heightfield;
  std::vector<TileEntry> index = field.tiles().index;
  const GroundSnapshot ground = field.now();
  update_entries(field, {}, ground.edits({}), index);
  return index;
}

}  // namespace talus
