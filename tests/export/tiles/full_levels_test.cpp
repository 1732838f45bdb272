#include "export/cesium/full_levels.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <map>
#include <tuple>

#include "core/globe.h"
#include "export/cesium/cut_tile.h"
#include "formats/quantized_mesh.h"
#include "geometry/tin/delaunay.h"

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

using StoredTiles = std::map<TileKey, MeshTile>;

MeshTile cut_from(const StoredTiles& stored, TileKey key) {
  const auto find = [&](TileKey above) -> std::optional<CutSource> {
    while (above.level > 0 && !stored.contains(above)) above = above.parent();
    if (!stored.contains(above)) return std::nullopt;
    return CutSource{above, &stored.at(above)};
  };
  return decode_mesh_tile(encode_mesh_tile(cut_globe_tile(key, find).value()));
}

MeshTile cut_from(const MeshTile& coarser, int level, TileKey key) {
  return cut_from({{key.ancestor(level), coarser}}, key);
}

int anywhere(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

bool covers_its_box_once(const MeshTile& tile) {
  int64_t covered = 0;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    const auto at = [&](size_t corner) {
      return glm::i64vec2(tile.u[tile.indices[i + corner]], tile.v[tile.indices[i + corner]]);
    };
    const int64_t twice_area =
        (at(1) - at(0)).x * (at(2) - at(0)).y - (at(1) - at(0)).y * (at(2) - at(0)).x;
    if (twice_area <= 0) return false;
    covered += twice_area;
  }
  return covered == 2 * int64_t{tile_span} * tile_span;
}

/// Random heights, with many vertices so near the lines that halve it that cuts leave slivers.
MeshTile rough_tile() {
  const auto coordinate = [] {
    return anywhere(2) == 0 ? anywhere(tile_span + 1) : tile_span / 2 - 3 + anywhere(8);
  };
  SquareDelaunay delaunay;
  for (int i = 0; i < 60; ++i) {
    delaunay.insert({coordinate(), coordinate()}, 0);
    delaunay.forget_changes();
  }
  MeshTile tile{.lowest = 0, .highest = 100};
  for (const auto [u, v] : delaunay.points()) {
    tile.u.push_back(static_cast<uint16_t>(u));
    tile.v.push_back(static_cast<uint16_t>(v));
    tile.h.push_back(static_cast<uint16_t>(anywhere(tile_span)));
  }
  tile.indices = delaunay.ordered_indices();
  return tile;
}

std::map<int, double> heights_on(const MeshTile& tile, Side side) {
  const bool runs_north = side == Side::west || side == Side::east;
  const int at = side == Side::west || side == Side::south ? 0 : tile_span;
  std::map<int, double> heights;
  for (const glm::dvec3& point : vertex_positions(tile, {{0, 0}, {tile_span, tile_span}})) {
    const glm::ivec2 place(glm::round(glm::dvec2(point)));
    if (place[runs_north ? 0 : 1] == at) heights[place[runs_north ? 1 : 0]] = point.z;
  }
  return heights;
}

RC_GTEST_PROP(CutTile, SharesItsBordersWithNeighboursFromAnyLevel, ()) {
  // The tiles are round a corner on the antimeridian.
  constexpr int level = 3;
  const StoredTiles stored{{{0, 0, 0}, rough_tile()},
                           {{0, 1, 0}, rough_tile()},
                           {{1, 3, 0}, rough_tile()},
                           {{2, 0, 1}, rough_tile()},
                           {{level, 0, 4}, rough_tile()}};
  const auto tile_at = [&](int x, int y) {
    const TileKey key{level, (x + 16) % 16, y};
    return stored.contains(key) ? stored.at(key) : cut_from(stored, key);
  };
  const int x = anywhere(4) - 2;
  const int y = anywhere(4) + 2;
  const MeshTile tile = tile_at(x, y);
  RC_ASSERT(covers_its_box_once(tile));
  for (const auto& [side, facing, neighbour] :
       {std::tuple(Side::east, Side::west, tile_at(x + 1, y)),
        std::tuple(Side::north, Side::south, tile_at(x, y + 1))}) {
    const std::map<int, double> own = heights_on(tile, side);
    const std::map<int, double> other = heights_on(neighbour, facing);
    RC_ASSERT(std::ranges::equal(own, other, [](const auto& a, const auto& b) {
      return a.first == b.first && std::abs(a.second - b.second) <= 100.01 / tile_span;
    }));
  }
}

RC_GTEST_PROP(CutTile, CoversItsBoxOnceWithItsAncestorsSurface, ()) {
  const MeshTile coarser = sloping_fan(1 + anywhere(16382), 1 + anywhere(16382));
  const int across = 2 << anywhere(20);
  const TileKey key{2 + std::countr_zero(static_cast<unsigned>(across)), anywhere(across),
                    anywhere(across)};
  const MeshTile tile = cut_from(coarser, 2, key);

  RC_ASSERT(covers_its_box_once(tile));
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
  EXPECT_EQ(cut_from(coarser, 1, {2, 1, 0}).water_mask, std::vector<uint8_t>{0});
  EXPECT_EQ(cut_from(coarser, 1, {3, 2, 3}).water_mask, std::vector<uint8_t>{255});
  std::vector<uint8_t> half(256 * 256);
  std::fill_n(half.begin(), 128 * 256, 255);
  EXPECT_EQ(cut_from(coarser, 1, {2, 0, 1}).water_mask, half);
}

}  // namespace
}  // namespace talus
