#include "talus/runtime/polygons.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <map>

#include "core/globe.h"
#include "formats/vctr/vctr.h"
#include "support/fixtures.h"

namespace talus {
namespace {

/// A square of `side` with a hole of half that, from 100 to 130 m.
PolygonTile framed_hole(Frame frame, glm::dvec2 corner, double side) {
  PolygonTile tile{frame};
  for (const glm::dvec2 step :
       {glm::dvec2(0, 0), {4, 0}, {4, 4}, {0, 4}, {1, 1}, {3, 1}, {3, 3}, {1, 3}}) {
    tile.positions.push_back(corner + step * (side / 4));
  }
  tile.indices = {0, 1, 5, 0, 5, 4, 1, 2, 6, 1, 6, 5, 2, 3, 7, 2, 7, 6, 3, 0, 4, 3, 4, 7};
  tile.shapes = {{0, 100, 130, 0, 24}};
  return tile;
}

/// NaN unless every edge is met as often one way as the other.
double closed_volume(const ShadowVolumes& volumes) {
  std::map<std::pair<uint32_t, uint32_t>, int> balance;
  double volume = 0;
  for (size_t i = 0; i < volumes.indices.size(); i += 3) {
    const auto corner = [&](size_t k) {
      return glm::dvec3(volumes.positions[volumes.indices[i + k]]);
    };
    volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t from = volumes.indices[i + k];
      const uint32_t to = volumes.indices[i + (k + 1) % 3];
      balance[{std::min(from, to), std::max(from, to)}] += from < to ? 1 : -1;
    }
  }
  for (const auto& [edge, sum] : balance) volume += sum == 0 ? 0 : NAN;
  return volume;
}

TEST(Extrude, ALocalPrismIsClosedAndExactFarFromTheOrigin) {
  const ShadowVolumes volumes = extrude(framed_hole(Frame::local, {500000.25, 5200000.25}, 4));
  EXPECT_NEAR(closed_volume(volumes), 12 * 30, 1e-9);
  EXPECT_EQ(volumes.centre, glm::dvec3(500002.25, 5200002.25, 115));
  EXPECT_EQ(volumes.shapes.at(0).index_count, 3 * (2 * 8 + 2 * 8));
}

TEST(Extrude, AKeyholeGetsNoWall) {
  const VctrTile tile{PolygonLayout::cesium,
                      {{0, 0, 100}, {32767, 32767, 130}},
                      framed_hole(Frame::local, {0, 0}, 4)};
  const ShadowVolumes volumes = extrude(decode_vctr(encode_vctr(tile), Frame::local).polygons);
  EXPECT_NEAR(closed_volume(volumes), 12 * 30, 1e-3);
  EXPECT_EQ(volumes.positions.size(), 16);
  EXPECT_EQ(volumes.indices.size(), 3 * (2 * 8 + 2 * 8));
}

TEST(Extrude, AWidePrismFollowsTheEllipsoid) {
  const ShadowVolumes volumes = extrude(framed_hole(Frame::globe, {10, 0}, 4), {.max_sag = 20});
  EXPECT_GT(closed_volume(volumes), 0);
  int tops = 0;
  for (size_t i = 0; i < volumes.indices.size(); i += 3) {
    const auto* corners = &volumes.indices[i];
    if (corners[0] % 2 + corners[1] % 2 + corners[2] % 2 != 0) continue;
    glm::dvec3 middle = volumes.centre;
    for (size_t k = 0; k < 3; ++k) middle += glm::dvec3(volumes.positions[corners[k]]) / 3.0;
    EXPECT_THAT(globe::from_ecef(Ecef(middle)).z,
                ::testing::AllOf(::testing::Ge(130), ::testing::Le(150)));
    ++tops;
  }
  EXPECT_GT(tops, 500);
}

TEST(ShapeAt, FindsTheShapeButNotItsHole) {
  const PolygonTile tile = framed_hole(Frame::local, {0, 0}, 4);
  EXPECT_EQ(shape_at(tile, {0.5, 0.5}), 0);
  EXPECT_EQ(shape_at(tile, {4, 4}), 0);
  EXPECT_FALSE(shape_at(tile, {2, 2}));
  EXPECT_FALSE(shape_at(tile, {5, 2}));
  EXPECT_FALSE(shape_at(tile, {NAN, 2}));
}

TEST(Polygons, AFolderMayNotNameTilesOutsideItself) {
  const testing::TempFolder folder;
  EXPECT_FALSE(Polygons::open(folder.path()));
  folder.write("tileset.json", R"({"root":{"geometricError":0,"content":{"uri":"../a.vctr"},
      "boundingVolume":{"region":[0,0,1,1,0,1]}}})");
  EXPECT_THAT(testing::error_of([&] {
                if (const auto polygons = Polygons::open(folder.path()))
                  std::ignore = polygons->feature_at({1, 1});
              }),
              ::testing::HasSubstr("outside the folder"));
}

using RealDataPolygonTiles = testing::RealData;

TEST_F(RealDataPolygonTiles, CesiumSamplesExtrudeClosedAndAnswerPicks) {
  for (const auto& folder : std::filesystem::directory_iterator(data("vctr"))) {
    const std::optional<Polygons> polygons = Polygons::open(folder.path());
    if (!polygons) FAIL() << folder;
    for (const PolygonNode& node : polygons->nodes()) {
      const PolygonTile tile = polygons->read(node);
      EXPECT_EQ(closed_volume(extrude(tile)) > 0, !tile.shapes.empty()) << folder << node.content;
    }
    if (folder.path().filename() != "VectorTilePolygonsWithBatchTable") continue;
    const std::vector<Attribute> expected{{"name", std::string("upper left")}};
    EXPECT_TRUE(polygons->feature_at({-0.005, 0.005}) == expected);
    EXPECT_FALSE(polygons->feature_at({0.02, 0}));
  }
}

}  // namespace
}  // namespace talus
