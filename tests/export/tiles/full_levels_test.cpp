#include "export/cesium/full_levels.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>

#include "core/globe.h"
#include "export/cesium/cut_tile.h"
#include "formats/quantized_mesh.h"

namespace talus {
namespace {

RC_GTEST_PROP(FullLevels, ListEachStoredTileAndEachOverTheExtentOnce, ()) {
  constexpr int level = 3;
  const glm::dvec2 corner(*rc::gen::inRange(-180, 180), *rc::gen::inRange(-90, 90));
  const glm::dvec2 size(*rc::gen::inRange(1, 361),
                        *rc::gen::inRange(1, 91 - static_cast<int>(corner.y)));
  const Box2 extent{corner, corner + size};
  const int west = *rc::gen::inRange(0, 16);
  const int south = *rc::gen::inRange(0, 8);
  const TileRange stored{west, south, *rc::gen::inRange(west, 16), *rc::gen::inRange(south, 8)};

  const Availability full = with_full_levels({{}, {}, {}, {stored}, {}}, extent);
  RC_ASSERT(full.size() == size_t{level + 1});
  const auto reaches_extent = [&](int x, int y) {
    const glm::dvec2 shared = tile_box(globe::root(), {level, x, y}).intersection(extent).size();
    return shared.x > 0 && shared.y > 0;
  };
  for (int x = 0; x < 16; ++x) {
    for (int y = 0; y < 8; ++y) {
      const auto holds_it = [&](const TileRange& range) { return range.contains(x, y); };
      const bool is_wanted = holds_it(stored) || reaches_extent(x, y) || reaches_extent(x + 16, y);
      RC_ASSERT(std::ranges::count_if(full[level], holds_it) == (is_wanted ? 1 : 0));
    }
  }
}

/// A fan round one inner vertex, on the plane whose height in metres is u + v.
MeshTile sloping_fan(uint16_t u, uint16_t v) {
  constexpr uint16_t end = tile_span;
  MeshTile tile{.lowest = 0, .highest = 2 * tile_span};
  tile.u = {static_cast<uint16_t>(2 * u), 0, end, end, 0};
  tile.v = {static_cast<uint16_t>(2 * v), 0, 0, end, end};
  tile.h = {static_cast<uint16_t>(u + v), 0, end / 2, end, end / 2};
  tile.indices = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};
  tile.normals.resize(5);
  return tile;
}

RC_GTEST_PROP(CutTile, CoversItsBoxOnceWithItsAncestorsSurface, ()) {
  const auto anywhere = [](int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); };
  const MeshTile coarser = sloping_fan(1 + anywhere(16382), 1 + anywhere(16382));
  const int across = 2 << anywhere(20);
  const TileKey key{2 + std::countr_zero(static_cast<unsigned>(across)), anywhere(across),
                    anywhere(across)};
  const MeshTile tile = decode_mesh_tile(encode_mesh_tile(cut_globe_tile(coarser, 2, key)));

  int64_t twice_area = 0;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    const auto at = [&](size_t corner) {
      return glm::i64vec2(tile.u[tile.indices[i + corner]], tile.v[tile.indices[i + corner]]);
    };
    twice_area += (at(1) - at(0)).x * (at(2) - at(0)).y - (at(1) - at(0)).y * (at(2) - at(0)).x;
  }
  RC_ASSERT(twice_area == 2 * int64_t{tile_span} * tile_span);
  RC_ASSERT(tile.normals.size() == tile.vertex_count());
  // Two of the fan's corners are a metre under the plane, and a cut moves by half a step.
  const Box2 part = tile_box({{0, 0}, {tile_span, tile_span}}, {key.level - 2, key.x, key.y});
  for (const glm::dvec3& position : vertex_positions(tile, part))
    RC_ASSERT(std::abs(position.z - position.x - position.y) < 2);
}

TEST(CutTile, HasItsOwnPartOfTheWaterMask) {
  MeshTile coarser = sloping_fan(100, 100);
  // The northern quarter is water.
  coarser.water_mask.resize(256 * 256);
  std::fill_n(coarser.water_mask.begin(), 64 * 256, 255);
  EXPECT_EQ(cut_globe_tile(coarser, 1, {2, 1, 0}).water_mask, std::vector<uint8_t>{0});
  EXPECT_EQ(cut_globe_tile(coarser, 1, {3, 2, 3}).water_mask, std::vector<uint8_t>{255});
  std::vector<uint8_t> half(256 * 256);
  std::fill_n(half.begin(), 128 * 256, 255);
  EXPECT_EQ(cut_globe_tile(coarser, 1, {2, 0, 1}).water_mask, half);
}

}  // namespace
}  // namespace talus
