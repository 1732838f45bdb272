#include "runtime/edits/edit_levels.h"

namespace talus {
namespace {

double height_span(const HeightRange& range) { return range.empty() ? 0 : range.high - range.low; }

/// A tent filter over the children's planes. Along a texel's row or column it narrows to the middle
/// tap where that is a multiple of `border_every`, so that neighbours agree on their borders.
template <class Shift>
void average_shifts(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples,
                    uint64_t version, SparsePlane<Shift> EditNode::* plane, int border_every,
                    EditNode& node) {
  // All the filters down to the finest level together reach less than one texel each way.
  const int stride = layout.stride(key.level);
  const GridSpan texels = GridSpan{samples.first / stride, (samples.last + (stride - 1)) / stride}
                              .moved(-corner_of(key))
                              .within(used_texels(layout, key));
  if (texels.empty()) return;
  const glm::ivec2 last_below = last_texel_below(layout, key);
  const GridSpan taps = GridSpan{2 * texels.first, 2 * texels.last}.grown(1);
  SpanGrid<Shift> below(taps);
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (!node.children[quadrant]) continue;
    const glm::ivec2 corner = child_corner(quadrant);
    ((*node.children[quadrant]).*plane)
        .visit(taps.moved(-corner).within(all_texels), 0,
               [&](glm::ivec2 texel, const Shift& shift) { below[corner + texel] = shift; });
  }
  (node.*plane).write(texels, version, [&](glm::ivec2 texel, Shift& shift) {
    const glm::ivec2 reach(texel.x % border_every != 0, texel.y % border_every != 0);
    std::array<int, std::tuple_size_v<Shift>> sums{};
    GridSpan{{-1, -1}, {1, 1}}.each([&](glm::ivec2 tap) {
      const Shift& value = below[glm::min(2 * texel + tap * reach, last_below)];
      const int weight = (tap.x == 0 ? 2 : 1) * (tap.y == 0 ? 2 : 1);
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * value[i];
    });
    for (size_t i = 0; i < sums.size(); ++i) shift[i] = static_cast<int16_t>((sums[i] + 8) >> 4);
  });
}

}  // namespace

void gather_ranges(const HeightTiles& tiles, TileKey key, EditNode& node) {
  node.spans.clear();
  if (key.level == tiles.depth) {
    for (int quads = height_block_quads; quads <= height_tile_quads; quads *= 2) {
      double widest = 0;
      GridSpan{{0, 0}, glm::ivec2(height_tile_quads / quads - 1)}.each([&](glm::ivec2 square) {
        widest = std::max(widest, height_span(node.blocks->around(square * quads, quads)));
      });
      node.spans.push_back(widest);
    }
    node.range = node.blocks->around({0, 0}, height_tile_quads);
    return;
  }
  node.range = {};
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const EditNode* child = node.children[quadrant].get();
    if (child != nullptr && child->ground_version > 0) {
      node.range.add(child->range);
      node.spans.resize(child->spans.size());
      std::ranges::transform(node.spans, child->spans, node.spans.begin(), std::ranges::max);
    } else if (tiles.layout.has_tile(key.child(quadrant))) {
      node.range.add(tiles.range(key.child(quadrant)));
    }
  }
  node.spans.push_back(height_span(node.range));
}

void average_normal_shifts(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples,
                           uint64_t version, EditNode& node) {
  average_shifts(layout, key, samples, version, &EditNode::normal_shifts, height_tile_quads, node);
}

void average_paint_shifts(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples,
                          uint64_t version, EditNode& node) {
  // Paint is halved one child at a time, so the children's own borders count too.
  average_shifts(layout, key, samples, version, &EditNode::paint_shifts, height_tile_quads / 2,
                 node);
}

}  // namespace talus
