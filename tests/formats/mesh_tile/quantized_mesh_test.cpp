#include "formats/quantized_mesh.h"

#include <random>

#include "core/files.h"
#include "core/globe.h"
#include "formats/gzip.h"
#include "formats/layer_json.h"
#include "formats/table_json.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

MeshTile grid_tile(int side) {
  MeshTile tile;
  tile.highest = 100;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      tile.u.push_back(x * tile_span / (side - 1));
      tile.v.push_back(y * tile_span / (side - 1));
      tile.h.push_back((x * 7919 + y * 104729) % (tile_span + 1));
      const uint32_t i = y * side + x;
      if (x + 1 < side && y + 1 < side) {
        tile.indices.insert(tile.indices.end(),
                            {i, i + 1, i + side + 1, i, i + side + 1, i + side});
      }
    }
  }
  order_vertices(tile);
  return tile;
}

MeshTile tile_with_every_extension() {
  MeshTile tile = grid_tile(3);
  Lattice lattice{1000, {500'000'000, 5'200'000'000, -3000}, {4'000'000, 4'000'000, 90'001}, {}};
  for (size_t i = 0; i < tile.vertex_count(); ++i)
    lattice.offsets.emplace_back(i * 499'999, 4'000'000 - i * 3, i * 11'111);
  tile.lattice = lattice;
  set_from_lattice(tile);
  tile.normals.assign(9, {1, 2});
  tile.water_mask = {255};
  tile.metadata = "{}";
  tile.materials.assign(9, 7);
  return tile;
}

TEST(QuantizedMesh, CodesAreThoseOfTheSpecification) {
  MeshTile tile;
  tile.u = {0, 32767, 32766, 5};
  tile.v = tile.h = {0, 0, 0, 0};
  tile.indices = {0, 1, 2, 0, 2, 3};
  const Bytes bytes = encode_mesh_tile(tile);
  ByteReader in(ByteView(bytes).subspan(92));
  EXPECT_THAT(in.get_array<uint16_t>(3, "u"), ::testing::ElementsAre(0, 65534, 1));
  ByteReader indices(ByteView(bytes).subspan(92 + 24 + 4));
  EXPECT_THAT(indices.get_array<uint16_t>(6, "indices"), ::testing::ElementsAre(0, 0, 0, 3, 1, 0));
}

TEST(QuantizedMesh, EveryExtensionSurvives) {
  const MeshTile tile = tile_with_every_extension();
  const MeshTile read = decode_mesh_tile(encode_mesh_tile(tile));
  EXPECT_THAT(read.extension_ids, ::testing::ElementsAre(1, 2, 4, 64, 65));
  EXPECT_EQ(read.indices, tile.indices);
  EXPECT_EQ(read.edges, tile.edges);
  EXPECT_EQ(read.normals, tile.normals);
  EXPECT_EQ(read.water_mask, tile.water_mask);
  EXPECT_EQ(read.metadata, tile.metadata);
  EXPECT_EQ(read.materials, tile.materials);
  EXPECT_EQ(read.lattice, tile.lattice);
  EXPECT_EQ(vertex_positions(read, {})[1], glm::dvec3(500499.999, 5203999.997, 8.111));
}

TEST(QuantizedMesh, NeverHasExactly65536Vertices) {
  const MeshTile tile = grid_tile(256);
  EXPECT_EQ(tile.vertex_count(), 65537U);
  EXPECT_EQ(tile.edges[0].size(), 256U);
  // An odd count needs padding before the 32-bit indices.
  EXPECT_EQ(decode_mesh_tile(encode_mesh_tile(tile)).indices, tile.indices);
}

TEST(QuantizedMesh, RejectsEveryTruncationButBetweenExtensions) {
  const Bytes whole = encode_mesh_tile(tile_with_every_extension());
  int accepted = 0;
  for (size_t size = 0; size < whole.size(); ++size) {
    const Bytes part(whole.data(), whole.data() + size);
    accepted += static_cast<int>(error_of([&] { static_cast<void>(decode_mesh_tile(part)); }) ==
                                 "no error");
  }
  EXPECT_EQ(accepted, 5);
}

TEST(QuantizedMesh, RejectsBadIndicesAndCountsThatLie) {
  const Bytes sound = encode_mesh_tile(grid_tile(3));
  const auto error_with = [&sound](size_t offset) {
    Bytes bytes = sound;
    bytes[offset] = 0x7f;
    return error_of([&] { static_cast<void>(decode_mesh_tile(bytes)); });
  };
  EXPECT_THAT(error_with(91), HasSubstr("cut short"));
  EXPECT_THAT(error_with(92 + 54 + 3), HasSubstr("cut short"));
  EXPECT_THAT(error_with(92 + 54 + 4 + 6), HasSubstr("but the tile has 9 vertices"));
  EXPECT_THAT(error_with(sound.size() - 1), HasSubstr("an edge list has vertex"));
}

TEST(OctNormal, MatchesCesiumAndStaysWithinADegree) {
  EXPECT_EQ(encode_normal({0, 0, 1}), (OctNormal{128, 128}));
  EXPECT_EQ(encode_normal({1, 0, 0}), (OctNormal{255, 128}));
  EXPECT_EQ(encode_normal({0, -1, 0}), (OctNormal{128, 0}));
  EXPECT_EQ(encode_normal({0, 0, -1}), (OctNormal{255, 255}));
  std::mt19937 random(1);
  std::normal_distribution<double> any;
  for (int i = 0; i < 20000; ++i) {
    const glm::dvec3 normal = glm::normalize(glm::dvec3(any(random), any(random), any(random)));
    ASSERT_GT(glm::dot(decode_normal(encode_normal(normal)), normal), 0.99985);
  }
}

TEST(GlobeHeader, SphereHoldsTheVerticesAndRootsAreNeverCulled) {
  for (const TileKey key : {TileKey{0, 1, 0}, TileKey{9, 759, 335}}) {
    MeshTile tile = grid_tile(9);
    const Box2 box = tile_box(globe::root(), key);
    set_globe_header(tile, box);
    for (const glm::dvec3& position : vertex_positions(tile, box)) {
      EXPECT_LE(glm::distance(globe::to_ecef(Geodetic(position)), tile.sphere_centre),
                tile.sphere_radius + 1e-6);
    }
    EXPECT_NEAR(glm::length(tile.horizon_point), key.level == 0 ? 1e6 : 1, 1e-3);
  }
}

TEST(Gzip, RefusesCutAndOversizedStreams) {
  const Bytes plain(5000, 7);
  const Bytes packed = gzip(plain);
  EXPECT_EQ(gunzip(packed, 5000), plain);
  EXPECT_THROW(static_cast<void>(gunzip(packed, 4999)), Error);
  for (size_t size = 0; size < packed.size(); ++size) {
    EXPECT_THROW(static_cast<void>(gunzip(Bytes(packed.data(), packed.data() + size), 1 << 20)),
                 Error);
  }
}

TEST(LayerJson, ListsExactlyTheTiles) {
  std::mt19937 random(2);
  std::vector<TileEntry> index;
  for (int x = 0; x < 16; ++x) {
    for (int y = 0; y < 8; ++y) {
      if (random() % 4 != 0) index.push_back({{3, x, y}});
    }
  }
  const LayerJson layer = decode_layer_json(encode_layer_json(describe_layer({}, index)));
  for (int x = 0; x < 16; ++x) {
    for (int y = 0; y < 8; ++y) {
      EXPECT_EQ(std::ranges::count_if(layer.available.at(3),
                                      [&](const TileRange& range) { return range.contains(x, y); }),
                std::ranges::count(index, TileKey{3, x, y}, &TileEntry::key));
    }
  }
  EXPECT_THAT(error_of([] { static_cast<void>(decode_layer_json(std::string(1000, '['))); }),
              HasSubstr("nested"));
}

TEST(TableJson, KeepsEveryField) {
  TerrainTable table{Frame::globe,
                     "crs",
                     "EGM96",
                     {{0.1, 0.2}, {0.3, 0.4}},
                     -1,
                     2,
                     {{"Höhe", 3, "a.png", {1, 0, 0.5}}},
                     {}};
  table.layers[Layer::splat] = {{{0, 0}, {8, 8}},
                                3,
                                true,
                                {2, 4},
                                R"({"a":1})",
                                R"({"b":[2]})",
                                {{"p", "f"}},
                                {{1, 2, 3}},
                                ~0ULL,
                                {{"side", "g"}},
                                "NAP",
                                {{1, 2}, {3, 4}},
                                -5,
                                6,
                                {{"clay"}}};
  EXPECT_EQ(decode_table(encode_table(table)), table);
}

using RealDataTiles = testing::RealData;

TEST_F(RealDataTiles, OtherProgramsTilesDecodeToTheirKnownCounts) {
  const std::map<std::string, std::pair<size_t, size_t>> expected{
      {"tile", {219, 402}},
      {"tile.32bitIndices", {65612, 131103}},
      {"tile.octvertexnormals", {214, 392}},
      {"tile.unknownext", {214, 392}},
      {"tile.octvertexnormals.unknownext", {214, 392}},
      {"tile.watermask", {218, 400}},
      {"tile.octvertexnormals.watermask", {218, 400}},
      {"tile.metadataavailability", {208, 380}},
      {"9_759_335", {2460, 4755}},
      {"tile-with-extensions", {627, 1175}},
      {"tile-with-metadata-extension", {488, 912}},
      {"tile-opentin", {4, 2}},
      {"9_533_383", {103, 127}},
      {"9_769_319_watermask", {4, 2}},
      {"10_1563_590_light_watermask", {4, 2}}};
  size_t decoded = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data("qmesh"))) {
    if (entry.path().extension() != ".terrain") continue;
    SCOPED_TRACE(entry.path());
    const std::string name = entry.path().stem().string();
    const Bytes bytes = read_file(entry.path());
    if (name.starts_with("tile.vertexnormals")) {
      EXPECT_THAT(error_of([&] { static_cast<void>(decode_mesh_tile(bytes)); }),
                  HasSubstr("obsolete \"vertexnormals\""));
      continue;
    }
    const MeshTile tile = decode_mesh_tile(bytes);
    EXPECT_EQ(std::pair(tile.vertex_count(), tile.triangle_count()), expected.at(name));
    ++decoded;
  }
  EXPECT_EQ(decoded, expected.size());
}

}  // namespace
}  // namespace talus
