#include "support/heightfield.h"

#include <cmath>

#include "archive/working_copy.h"
#include "core/hash.h"
#include "formats/height_pyramid.h"

namespace talus::testing {
namespace {

HeightWindow window_of(const Grid<float>& heights, double step) {
  float lowest = NAN;
  for (const float height : heights.values()) lowest = std::fmin(lowest, height);
  if (std::isnan(lowest)) lowest = 0;
  HeightWindow window{.codes = {heights.width(), heights.height()},
                      .holes = {heights.width(), heights.height()}};
  const float* height = heights.values().data();
  uint8_t* hole = window.holes.values().data();
  for (int32_t& code : window.codes.values()) {
    *hole = std::isnan(*height) ? 1 : 0;
    code = static_cast<int32_t>(std::lrint((*hole++ != 0 ? lowest : *height) / step));
    ++height;
  }
  return window;
}

HeightNode pack_subtree(const HeightfieldLayout& layout, TileKey key, const HeightWindow& window,
                        const WorkingCopy& working_copy, std::vector<PackedTile>& tiles) {
  HeightNode node;
  if (key.level == layout.depth()) {
    node = make_finest_node(layout, key, window);
  } else {
    std::array<HeightNode, 4> nodes;
    std::array<const HeightNode*, 4> children{};
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (!layout.has_tile(key.child(quadrant))) continue;
      nodes[quadrant] = pack_subtree(layout, key.child(quadrant), window, working_copy, tiles);
      children[quadrant] = &nodes[quadrant];
    }
    node = make_parent_node(layout, key, children);
  }
  tiles.push_back(working_copy.pack(Layer::height, node.entry, node.height_bytes()));
  tiles.push_back(working_copy.pack(Layer::normal, node.entry, node.normal_bytes()));
  return node;
}

}  // namespace

HeightfieldLayout write_heightfield(const std::filesystem::path& archive,
                                    const Grid<float>& heights, const HeightfieldPlace& place) {
  const HeightfieldLayout layout{.south_west = place.south_west,
                                 .spacing = place.spacing,
                                 .size = {heights.width(), heights.height()},
                                 .step = place.step};
  WorkingCopy working_copy(archive, {.job = Layer::height});
  std::vector<PackedTile> tiles;
  const HeightNode root =
      pack_subtree(layout, {}, window_of(heights, place.step), working_copy, tiles);
  CellRecord cell;
  for (const PackedTile& tile : tiles) cell.fingerprint = hash_bytes(tile.body, cell.fingerprint);
  working_copy.put_cell(cell, {}, tiles);
  working_copy.set_crs(place.crs, std::equal_to());
  describe_heightfield(layout, &root, working_copy.layer(Layer::height),
                       working_copy.layer(Layer::normal));
  HeightfieldLayout written = heightfield_layout(working_copy.table(), archive.string());
  working_copy.publish();
  return written;
}

}  // namespace talus::testing
