#include "formats/world_tile.h"

#include <gtest/gtest.h>

#include <glm/geometric.hpp>

#include "talus/core/error.h"

namespace talus {
namespace {

WorldTile small_world_tile() {
  const WorldMesh mesh{
      1, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {3, {0, 0, 1}}, {{0, 0}, {1, 0}, {0, 1}}, {0, 1, 2}};
  const RoadEdge edge{.layer = "lines",
                      .id = -7,
                      .attributes = {{"name", "Höhenweg"},
                                     {"lit", true},
                                     {"lanes", int64_t{2}},
                                     {"grade", 0.5},
                                     {"note", {}}},
                      .kind = "primary",
                      .from = 3,
                      .to = 4,
                      .width = 9,
                      .lanes_forward = 2,
                      .span = SpanKind::tunnel,
                      .points = {{500000, 5200000, 1}, {500010, 5200000, 2}}};
  return {{500000, 5200000, 100}, {mesh}, {edge}};
}

TEST(WorldTile, ComesBackAsItWas) {
  const WorldTile tile = small_world_tile();
  const WorldTile read = decode_world_tile(encode_world_tile(tile), 2);
  EXPECT_EQ(read.origin, tile.origin);
  EXPECT_EQ(read.edges, tile.edges);
  ASSERT_EQ(read.meshes.size(), 1U);
  EXPECT_EQ(read.meshes[0].positions, tile.meshes[0].positions);
  EXPECT_EQ(read.meshes[0].uvs, tile.meshes[0].uvs);
  EXPECT_EQ(read.meshes[0].indices, tile.meshes[0].indices);
  EXPECT_LT(glm::distance(read.meshes[0].normals[2], {0, 0, 1}), 0.02F);
}

TEST(WorldTile, RefusesEveryPrefixAndWhatDoesNotFit) {
  WorldTile tile = small_world_tile();
  const Bytes bytes = encode_world_tile(tile);
  for (size_t size = 0; size < bytes.size(); ++size) {
    const Bytes prefix(bytes.data(), bytes.data() + size);
    EXPECT_THROW(std::ignore = decode_world_tile(prefix, 2), Error) << size;
  }
  EXPECT_THROW(std::ignore = decode_world_tile(bytes, 1), Error);
  tile.meshes[0].indices[1] = 3;
  EXPECT_THROW(std::ignore = decode_world_tile(encode_world_tile(tile), 2), Error);
}

}  // namespace
}  // namespace talus
