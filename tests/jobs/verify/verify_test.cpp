#include "talus/jobs/verify.h"

#include <fmt/core.h>

#include <map>

#include "archive/open_store.h"
#include "archive/working_copy.h"
#include "core/files.h"
#include "core/globe.h"
#include "core/hash.h"
#include "formats/quantized_mesh.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "talus/jobs/info.h"

namespace talus::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Two triangles for each square of a grid with `side` squares each way.
std::vector<uint32_t> indices_of_grid(uint32_t side) {
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < side * side; ++i) {
    const uint32_t first = i / side * (side + 1) + i % side;
    indices.insert(indices.end(),
                   {first, first + 1, first + side + 2, first, first + side + 2, first + side + 1});
  }
  return indices;
}

/// Terrains made by hand, so that each can have exactly one thing wrong with it.
class Verifying : public ::testing::Test {
 protected:
  std::vector<std::string> faults() {
    summary = verify(path, options);
    std::vector<std::string> kinds;
    for (const Summary& row : std::get<Summary::Table>(*summary.find("faults"))) {
      kinds.push_back(std::get<std::string>(*row.find("fault")));
    }
    EXPECT_EQ(std::get<bool>(*summary.find("passed")), kinds.empty());
    return kinds;
  }

  /// Writes `tiles`, after `finish` has had its turn with each, and verifies them.
  std::vector<std::string> faults_of_tiles(const std::function<void(MeshTile&)>& finish =
                                               [](MeshTile&) {}) {
    WorkingCopy working_copy(path, {.job = Layer::mesh, .frame = table.frame});
    std::vector<PackedTile> packed;
    CellRecord cell;
    for (auto [key, tile] : tiles) {
      set_from_lattice(tile);
      order_vertices(tile);
      if (table.frame == Frame::globe) set_globe_header(tile, tile_box(globe::root(), key));
      finish(tile);
      const TileEntry entry{
          key,         stored_error, 1,
          tile.lowest, tile.highest, static_cast<uint32_t>(tile.triangle_count())};
      packed.push_back(working_copy.pack(Layer::mesh, entry, encode_mesh_tile(tile)));
      cell.fingerprint = hash_bytes(packed.back().body, cell.fingerprint + 1);
    }
    working_copy.put_cell(cell, {}, packed);
    working_copy.layer(Layer::mesh) = table.layers.at(Layer::mesh);
    working_copy.layer(Layer::mesh).extent = table.extent;
    working_copy.publish();
    return faults();
  }

  TempFolder folder;
  std::filesystem::path path = folder / "terrain.talus";
  TerrainTable table;
  std::map<TileKey, MeshTile> tiles;
  float stored_error = 0.2F;
  VerifyOptions options;
  Summary summary;
};

/// The whole globe at 100 m, as two roots of 2 by 2 squares.
class VerifyingGlobe : public Verifying {
 protected:
  VerifyingGlobe() {
    table.frame = Frame::globe;
    table.extent = {{-180, -90}, {180, 90}};
    table.layers[Layer::mesh] = {.root = globe::root(), .options = R"({"max_error": 0.5})"};
    for (const TileKey key : {west, east}) tiles[key] = flat_tile(key);
  }

  static MeshTile flat_tile(TileKey key) {
    MeshTile tile{.lowest = 100, .highest = 110, .indices = indices_of_grid(2)};
    for (int i = 0; i < 9; ++i) {
      tile.u.push_back(i % 3 * tile_span / 2);
      tile.v.push_back(i / 3 * tile_span / 2);
      tile.h.push_back(0);
    }
    for (const glm::dvec3& position : vertex_positions(tile, tile_box(globe::root(), key))) {
      tile.normals.push_back(encode_normal(globe::to_ecef(Geodetic(position))));
    }
    return tile;
  }

  void use_raster(double spike) {
    options.sources = {folder.write(
        "dem.asc", fmt::format("ncols 3\nnrows 2\nxllcorner 80\nyllcorner 0\ncellsize 1\n"
                               "NODATA_value -1\n100.0 100 -1\n100 {} 100\n",
                               100 + spike))};
    options.source.crs = "EPSG:4979";
  }

  static constexpr TileKey west{0, 0, 0};
  static constexpr TileKey east{0, 1, 0};
};

TEST_F(VerifyingGlobe, SoundTilesPass) {
  use_raster(0.125);
  EXPECT_THAT(faults_of_tiles(), IsEmpty());
  EXPECT_EQ(summary.number("samples"), 5);
  EXPECT_EQ(summary.number("max_error_m"), 0.125);
}

TEST_F(VerifyingGlobe, FindsOnePixelBeyondEachBound) {
  use_raster(0.3);
  EXPECT_THAT(faults_of_tiles(), ElementsAre("error beyond the tile's stored bound"));
  use_raster(0.6);
  EXPECT_THAT(faults(), ElementsAre("error beyond the terrain's bound",
                                    "error beyond the tile's stored bound"));
  EXPECT_THAT(summary.to_json(), HasSubstr("81.5, 0.5"));
}

TEST_F(VerifyingGlobe, HoldsCoarseTilesToTheirStoredBound) {
  for (int quadrant = 0; quadrant < 4; ++quadrant)
    tiles[east.child(quadrant)] = flat_tile(east.child(quadrant));
  tiles[east].h[4] = tile_span;
  use_raster(0);
  EXPECT_THAT(faults_of_tiles(), ElementsAre("error beyond the tile's stored bound"));
  EXPECT_EQ(summary.number("max_error_m"), 0);
}

TEST_F(VerifyingGlobe, FindsSeams) {
  tiles[west].h[3] = 3277;  // on the antimeridian
  tiles[west].normals[5] = encode_normal({1, 0.2, 0});
  EXPECT_THAT(faults_of_tiles(),
              ElementsAre("normals differ across a seam", "seam wider than one height step"));
  EXPECT_NEAR(summary.number("widest_seam_m"), 1, 1e-3);
}

TEST_F(VerifyingGlobe, FindsBadTrianglesAndNormals) {
  std::swap(tiles[west].indices[0], tiles[west].indices[1]);
  tiles[east].indices.erase(tiles[east].indices.begin(), tiles[east].indices.begin() + 3);
  tiles[east].normals[4] = encode_normal(-decode_normal(tiles[east].normals[4]));
  EXPECT_THAT(faults_of_tiles(),
              ElementsAre("clockwise or zero-area triangle", "normal points into the ground",
                          "triangles do not cover the tile once"));
}

TEST_F(VerifyingGlobe, FindsBadHeadersAndMissingTiles) {
  tiles.erase(west);
  tiles[{5, 40, 20}] = flat_tile({5, 40, 20});
  const auto spoil = [](MeshTile& tile) {
    tile.sphere_radius *= 0.99;
    tile.horizon_point *= 0.99;
    tile.edges[0].pop_back();
  };
  EXPECT_THAT(faults_of_tiles(spoil),
              ElementsAre("edge list differs from the vertices on that edge",
                          "horizon occlusion point too low", "parent missing", "root tile missing",
                          "vertex outside the bounding sphere"));
}

TEST_F(VerifyingGlobe, FindsAFlippedByteAndALostFileInAFolder) {
  path = folder / "tiles";
  ASSERT_THAT(faults_of_tiles(), IsEmpty());
  Bytes bytes = read_file(path / "0/1/0.terrain");
  bytes[3] ^= 1;
  write_file(path / "0/1/0.terrain", bytes);
  EXPECT_THAT(faults(), ElementsAre("mesh tile is damaged"));
  std::filesystem::remove(path / "0/1/0.terrain");
  EXPECT_THAT(faults(), Contains("container is damaged"));
}

TEST_F(VerifyingGlobe, RefusesAnUnfinishedArchive) {
  {
    WorkingCopy working_copy(path, {.job = Layer::mesh, .frame = Frame::globe});
    working_copy.put_cell({}, {}, {});
  }
  EXPECT_THAT(error_of([&] { faults(); }), HasSubstr("unfinished"));
}

TEST_F(VerifyingGlobe, DrawsAnErrorMapButNotOverAnotherFile) {
  use_raster(0.125);
  options.error_map = folder / "map.png";
  ASSERT_THAT(faults_of_tiles(), IsEmpty());
  EXPECT_THAT(faults(), IsEmpty());
  EXPECT_TRUE(text_of(read_file(options.error_map)).starts_with("\x89PNG"));
  options.error_map = folder.write("holiday.png", "not ours");
  EXPECT_THAT(error_of([&] { faults(); }), HasSubstr("--force"));
}

/// A slope 16 m square with a vertex every 4 m, as a root and four leaves.
class VerifyingLocal : public Verifying {
 protected:
  VerifyingLocal() {
    table.extent = {{0, 0}, {16, 16}};
    table.layers[Layer::mesh] = {.root = table.extent, .options = R"({"max_error": 0.5})"};
    tiles[root] = sloping_tile({0, 0}, 4);
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const TileKey key = root.child(quadrant);
      tiles[key] = sloping_tile(glm::ivec2(key.x, key.y) * 8000, 2);
    }
  }

  static MeshTile sloping_tile(glm::ivec2 corner, uint32_t side) {
    Lattice lattice{.origin = {corner, 0}, .size = {side * 4000, side * 4000, 9000}};
    for (uint32_t i = 0; i < (side + 1) * (side + 1); ++i) {
      const glm::uvec2 at = glm::uvec2(i % (side + 1), i / (side + 1)) * 4000U;
      lattice.offsets.emplace_back(at, (at.x + corner.x) / 4);
    }
    return {.indices = indices_of_grid(side),
            .normals = std::vector(lattice.offsets.size(), encode_normal({-1, 0, 4})),
            .lattice = lattice};
  }

  void lift(TileKey key, size_t vertex, uint32_t millimetres) {
    std::optional<Lattice>& lattice = tiles[key].lattice;
    if (lattice) lattice->offsets[vertex].z += millimetres;
  }

  /// Vertices 1 to 4 are the corners.
  void use_mesh(const std::string& more) {
    options.sources = {
        folder.write("ground.obj", "v 0 0 0\nv 16 0 4\nv 16 16 4\nv 0 16 0\n" + more)};
  }

  static constexpr TileKey root{};
  static constexpr TileKey first_leaf{1, 0, 0};
};

TEST_F(VerifyingLocal, SoundTilesPass) {
  use_mesh("f 1 2 3 4\n");
  EXPECT_THAT(faults_of_tiles(), IsEmpty());
  EXPECT_EQ(summary.number("max_error_m"), 0);
  EXPECT_EQ(summary.number("border_edges_matched"), 8);
}

TEST_F(VerifyingLocal, FindsACrackOfOneMillimetre) {
  lift(first_leaf, 5, 1);
  EXPECT_THAT(faults_of_tiles(), ElementsAre("crack between neighbours"));
  use_mesh("f 1 2 3 4\n");
  EXPECT_THAT(faults(), ElementsAre("crack between neighbours"));
}

TEST_F(VerifyingLocal, FindsACrackThatOnlyAMixOfLevelsShows) {
  // The leaves meet, but the parent of four of them leaves out a border vertex.
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const TileKey key = first_leaf.child(quadrant);
    tiles[key] = sloping_tile(glm::ivec2(key.x, key.y) * 4000, 1);
  }
  ASSERT_THAT(faults_of_tiles(), IsEmpty());
  tiles[first_leaf].indices = {0, 2, 8, 0, 8, 6};
  EXPECT_THAT(faults_of_tiles(),
              ElementsAre("crack between levels: the parent lacks a border edge"));
}

TEST_F(VerifyingLocal, AStepInTheSourceIsNoCrack) {
  for (const TileKey key : {TileKey{1, 1, 0}, TileKey{1, 1, 1}}) {
    for (size_t vertex = 0; vertex < 9; ++vertex) lift(key, vertex, 100);
  }
  use_mesh(
      "v 8 0 2\nv 8 16 2\nf 1 5 6 4\nv 8 0 2.1\nv 16 0 4.1\nv 16 16 4.1\nv 8 16 2.1\nf 7 8 9 10\n");
  EXPECT_THAT(faults_of_tiles(), IsEmpty());
  EXPECT_EQ(summary.number("source_steps_on_borders"), 4);
}

TEST_F(VerifyingLocal, FindsBadTiles) {
  tiles[first_leaf].normals[5] = encode_normal({0, 0, 1});
  std::swap(tiles[root].indices[0], tiles[root].indices[1]);
  tiles[root].indices.insert(tiles[root].indices.end(), {6, 7, 8});
  tiles[root].materials.assign(25, 3);
  tiles[{1, 1, 1}] = sloping_tile({8000, 8001}, 2);
  EXPECT_THAT(
      faults_of_tiles(),
      ::testing::IsSupersetOf({"material is not in the terrain's table",
                               "normals differ across a seam", "tile is off the terrain's lattice",
                               "triangle faces down", "triangle without area"}));
}

TEST_F(VerifyingLocal, FindsAnErrorWhereOnlyEdgesCross) {
  // The leaf has the source's own vertices, but the other diagonal.
  tiles = {{root, sloping_tile({0, 0}, 4)}};
  tiles[root].indices = {0, 4, 24, 0, 24, 20};
  lift(root, 24, 1200);
  options.sources = {
      folder.write("ground.obj", "v 0 0 0\nv 16 0 4\nv 16 16 5.2\nv 0 16 0\nf 1 2 4\nf 2 3 4\n")};
  EXPECT_THAT(faults_of_tiles(), Contains("error beyond the terrain's bound"));
  EXPECT_NEAR(summary.number("max_error_m"), 0.6, 5e-3);
}

TEST_F(VerifyingLocal, FindsAFilledHoleHoweverItLies) {
  use_mesh(
      "v 2.5 0.5 0.625\nv 2.75 0.5 0.6875\nv 2.75 0.75 0.6875\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 1\nf 1 "
      "5 7 3\n");
  EXPECT_THAT(faults_of_tiles(), ElementsAre("triangle where the source has no ground"));
}

TEST_F(VerifyingLocal, FindsLostGround) {
  use_mesh("f 1 2 3 4\nv 1 1 0.25\nv 3 1 0.75\nv 3 1 3\nf 5 6 7\n");
  EXPECT_THAT(faults_of_tiles(), Contains("error beyond the terrain's bound")) << "a wall";
  use_mesh("f 1 2 3 4\n");
  tiles.erase(first_leaf);
  EXPECT_THAT(faults_of_tiles(), ElementsAre("source ground with no triangle over it"));
  use_mesh("v 40 0 0\nf 1 2 3 4\nf 2 5 3\n");
  EXPECT_THAT(faults(), Contains("the source reaches beyond the terrain"));
}

TEST_F(VerifyingLocal, InfoSaysWhichLayersAreStale) {
  table.layers[Layer::mesh].sources = {{folder.write("ground.obj", "v 0 0 0\n"), "as it once was"}};
  ASSERT_THAT(faults_of_tiles(), IsEmpty());
  EXPECT_THAT(info(path).warnings(), ElementsAre(HasSubstr("ground.obj has changed")));
}

TEST_F(Verifying, AHeightfieldIsComparedSampleBySample) {
  Grid<float> heights(300, 3);
  for (int i = 0; i < 900; ++i) heights.values()[i] = static_cast<float>(i % 300) / 4;
  options.sources = {
      folder.write("ground.obj", "v 0 0 0\nv 299 0 74.75\nv 299 2 74.75\nv 0 2 0\nf 1 2 3 4\n")};
  write_heightfield(path, heights);
  EXPECT_THAT(faults(), IsEmpty());
  heights(270, 1) += 0.02F;
  heights(10, 1) = NAN;
  write_heightfield(path, heights);
  EXPECT_THAT(faults(),
              ElementsAre("hole where the source has ground", "sample differs from the source"));
}

TEST_F(Verifying, FindsHeightTilesThatDisagree) {
  write_heightfield(folder / "sound.talus", Grid<float>(600, 3, 5));
  const auto sound = open_store(folder / "sound.talus");
  WorkingCopy working_copy(path, {.job = Layer::height});
  std::vector<PackedTile> packed;
  for (const TileEntry& entry : sound->index(Layer::height)) {
    HeightTile tile = decode_height_tile(sound->read(Layer::height, entry.key).value_or(Bytes()));
    if (entry.key == TileKey{2, 0, 0}) {
      tile.codes(256, 0) += 1;
      tile.ranges = block_ranges(tile.codes);
    }
    if (entry.key != TileKey{2, 2, 0})
      packed.push_back(working_copy.pack(Layer::height, entry, encode_height_tile(tile)));
  }
  working_copy.put_cell({}, {}, packed);
  working_copy.layer(Layer::height) = sound->table().layers.at(Layer::height);
  working_copy.publish();
  EXPECT_THAT(faults(),
              ElementsAre("height outside the tile's range", "height tile missing",
                          "heights differ across a seam", "heights differ between levels"));
}

}  // namespace
}  // namespace talus::testing
