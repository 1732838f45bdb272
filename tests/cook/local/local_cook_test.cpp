#include <fmt/core.h>

#include <atomic>
#include <cmath>

#include "archive/open_store.h"
#include "cook/local/dirty_ground.h"
#include "core/platform.h"
#include "talus/core/error.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

double utm_ramp(double x, double y) { return 500 + 0.1 * (x - 500000) + 0.05 * (5200000 - y); }
double local_waves(double x, double y) { return std::sin(x / 3) * std::cos(y / 2); }

/// Two triangles for each of `quads` by `quads` squares.
template <class Height>
Triangles square_of_quads(glm::dvec2 corner, double spacing, int quads, const Height& height) {
  const auto node = [&](int x, int y) {
    const glm::dvec2 at = corner + spacing * glm::dvec2(x, y);
    return glm::dvec3(at, height(at.x, at.y));
  };
  Triangles triangles;
  for (int y = 0; y < quads; ++y) {
    for (int x = 0; x < quads; ++x) {
      triangles.push_back({{node(x, y), node(x + 1, y), node(x + 1, y + 1)}});
      triangles.push_back({{node(x, y), node(x + 1, y + 1), node(x, y + 1)}});
    }
  }
  return triangles;
}

class LocalCook : public ::testing::Test {
 protected:
  LocalCook() {
    options.max_error = 0.05;
    options.source.mesh.up = UpAxis::z;
  }

  [[nodiscard]] std::string obj(const std::string& name, const Triangles& triangles) const {
    return folder.write(name, as_obj(triangles)).string();
  }

  /// An Esri grid, whose south-west pixel centre is `corner`.
  template <class Height>
  [[nodiscard]] std::string grid(const std::string& name, glm::dvec2 corner, double pixel, int size,
                                 const Height& height) const {
    std::string text = fmt::format(
        "ncols {0}\nnrows {0}\nxllcenter {1}\nyllcenter {2}\ncellsize {3}\nNODATA_value -9999\n",
        size, corner.x, corner.y, pixel);
    for (int y = size - 1; y >= 0; --y) {
      for (int x = 0; x < size; ++x)
        text += fmt::format("{:.5f} ", height(corner.x + x * pixel, corner.y + y * pixel));
      text += "\n";
    }
    return folder.write(name, text).string();
  }

  /// Four by four files of waves, each 16 m wide.
  [[nodiscard]] std::vector<std::string> sixteen_files() const {
    std::vector<std::string> files;
    for (int y = 0; y < 4; ++y) {
      for (int x = 0; x < 4; ++x) {
        files.push_back(obj(fmt::format("{}_{}.obj", x, y),
                            square_of_quads({16.0 * x + 0.5, 16.0 * y + 0.5}, 1, 16, local_waves)));
      }
    }
    return files;
  }

  TempFolder folder;
  std::filesystem::path archive = folder / "a.talus";
  CookOptions options;
};

TEST_F(LocalCook, KeepsMillimetresAtNorthing5200000) {
  const auto rough = [](double x, double y) {
    return utm_ramp(x, y) + 0.03 * std::sin(x * 977) * std::sin(y * 1291);
  };
  const Triangles source = square_of_quads({500000.1234, 5199997.4321}, 0.1, 20, rough);
  options.max_error = 0.001;
  cook_files({obj("corner.obj", source)}, archive, options);
  const SurfaceProbe cooked(DecodedTerrain(archive).finest());
  for (const GroundTriangle& triangle : source)
    ASSERT_LE(cooked.gap(triangle.corners[0], 0.0001), 0.001);

  // With a looser bound the lattice is a millimetre, and so near is each vertex that stays.
  options.max_error = 0.005;
  cook_files({obj("corner.obj", source)}, archive, options, {});
  const SurfaceProbe exact(source);
  for (const GroundTriangle& triangle : DecodedTerrain(archive).finest()) {
    ASSERT_LE(exact.gap(triangle.corners[0], 0.0005), 0.001);
  }
}

TEST_F(LocalCook, AnUntidyRampEqualsTheCleanOneAndEachRepairIsCounted) {
  const glm::dvec3 up(0, 0, 3);
  Triangles clean = square_of_quads({500000, 5199920}, 10, 4, utm_ramp);
  for (GroundTriangle triangle : square_of_quads({500040, 5199920}, 10, 4, utm_ramp)) {
    for (glm::dvec3& corner : triangle.corners) corner += up;
    clean.push_back(triangle);
  }
  for (int i = 0; i < 4; ++i) {
    const glm::dvec3 south(500040, 5199920 + 10 * i, utm_ramp(500040, 5199920 + 10 * i));
    const glm::dvec3 north = south + glm::dvec3(0, 10, -0.5);
    clean.push_back({{south, south + up, north + up}});
    clean.push_back({{south, north + up, north}});
  }
  Triangles untidy = clean;
  for (size_t i = 1; i < untidy.size(); i += 2)
    std::swap(untidy[i].corners[0], untidy[i].corners[1]);
  const auto [a, b, c] = clean[10].corners;
  untidy[10] = {{a, (a + b) / 2.0, c}};
  untidy.insert(untidy.end(),
                {{{(a + b) / 2.0, b, c}}, {{a, (a + c) / 2.0, c}}, clean[4], clean[6]});
  untidy[20].corners[0].z += 0.001;

  const Summary summary = cook_files({obj("untidy.obj", untidy)}, archive, options);
  EXPECT_EQ(summary.number("faces_turned_up"), 32);
  EXPECT_EQ(summary.number("duplicate_faces_dropped"), 2);
  EXPECT_EQ(summary.number("zero_area_faces_dropped"), 1);
  EXPECT_EQ(summary.number("t_junctions_closed"), 1);
  EXPECT_EQ(summary.number("gaps_closed"), 1);
  EXPECT_EQ(summary.number("vertical_faces_kept"), 8);
  EXPECT_EQ(summary.number("vertical_faces_turned"), 4);
  EXPECT_EQ(summary.number("vertices_welded"), 3 * untidy.size() - 50 - 3);

  const DecodedTerrain terrain(archive);
  const SurfaceProbe cooked(terrain.finest());
  std::mt19937 random(1);
  for (const GroundTriangle& triangle : clean) {
    for (const glm::dvec3& point : points_on(triangle, random))
      ASSERT_LE(cooked.gap(point, 1e-6), 0.002);
  }
  EXPECT_NEAR(area_in_plan(terrain.finest()), 3200, 1e-3);
  const DecodedTile& root = terrain.tiles.at({});
  for (size_t i = 0; i < root.triangles.size(); ++i) {
    const bool is_wall = area_in_plan({root.triangles[i]}) == 0;
    const glm::dvec3 expected =
        is_wall ? glm::dvec3(-1, 0, 0) : glm::normalize(glm::dvec3(-0.1, 0.05, 1));
    for (const glm::dvec3& normal : root.normals[i]) ASSERT_GT(glm::dot(normal, expected), 0.9998);
  }
}

TEST_F(LocalCook, APlaneBecomesAFewTriangles) {
  cook_files({obj("plane.obj", square_of_quads({500000, 5199900}, 1, 100, utm_ramp))}, archive,
             options, {});
  EXPECT_LE(DecodedTerrain(archive).finest().size(), 4);
}

TEST_F(LocalCook, CoarseLevelsShrinkAndTheirErrorsNeverDo) {
  cook_files(sixteen_files(), archive, options,
             {.edges_per_cell = 16, .merged_faces = 0, .few_faces = 0});
  const DecodedTerrain terrain(archive);
  for (const auto& [key, tile] : terrain.tiles) {
    EXPECT_NEAR(tile.entry.edge, std::sqrt(2 * area_in_plan(tile.triangles) / tile.entry.count),
                1e-3);
    if (key.level == 0) continue;
    EXPECT_GE(terrain.tiles.at(key.parent()).entry.error, tile.entry.error);
  }
  EXPECT_LT(terrain.tiles.at({}).triangles.size(), terrain.finest().size() / 8);
}

TEST_F(LocalCook, BoundsCutTheGround) {
  options.source.bounds = Box2{{10.25, 20}, {33, 41.7}};
  cook_files(sixteen_files(), archive, options);
  EXPECT_NEAR(area_in_plan(DecodedTerrain(archive).finest()), 22.75 * 21.7, 1e-6);
}

TEST_F(LocalCook, AnUnchangedCookDoesNothingAndAnUpdateEqualsAFreshOne) {
  std::vector<std::string> files = sixteen_files();
  const double all = cook_files(files, archive, options).number("cells_made");
  const std::string identity = platform::file_identity(archive);
  EXPECT_EQ(cook_files(files, archive, options).number("cells_made"), 0);
  EXPECT_EQ(platform::file_identity(archive), identity);

  files[15] = obj("3_3.obj", square_of_quads({48.5, 48.5}, 1, 16, [](double x, double y) {
                    return 2 * local_waves(x, y) + 1;
                  }));
  files.erase(files.begin() + 11);
  const double redone = cook_files(files, archive, options).number("cells_made");
  EXPECT_GT(redone, 0);
  EXPECT_LT(redone, all);
  cook_files(files, folder / "fresh.talus", options);
  EXPECT_TRUE(tile_bytes(archive) == tile_bytes(folder / "fresh.talus"));

  options.max_error = 0.2;
  const Summary summary = cook_files(files, archive, options);
  EXPECT_EQ(summary.number("cells_kept"), 0);
  EXPECT_THAT(summary.notes(), ::testing::Contains(HasSubstr("Every tile is made again")));
}

TEST_F(LocalCook, AResumedCookEqualsAFreshOne) {
  const std::vector<std::string> files = sixteen_files();
  const Summary fresh = cook_files(files, folder / "fresh.talus", options);
  std::atomic<bool> stop = false;
  RunOptions run{.threads = 1};
  run.progress = [&](std::string_view stage, double done) {
    stop = stage == "meshing" && done > 0.4;
  };
  run.cancelled = [&] { return stop.load(); };
  EXPECT_THROW(cook_files(files, archive, options, tiny_tiles, run), Cancelled);
  const Summary resumed = cook_files(files, archive, options);
  EXPECT_GT(resumed.number("cells_kept"), 0);
  EXPECT_EQ(resumed.number("vertices_welded"), fresh.number("vertices_welded"));
  EXPECT_TRUE(tile_bytes(archive) == tile_bytes(folder / "fresh.talus"));
}

TEST_F(LocalCook, MergedShardsEqualOneRun) {
  const std::vector<std::string> files = sixteen_files();
  cook_files(files, folder / "fresh.talus", options);
  {
    WorkingCopy working_copy(archive, {.job = Layer::mesh});
    for (const int index : {2, 3, 1}) {
      const std::filesystem::path shard = folder / fmt::format("{}.talus", index);
      options.shard = {index, 3};
      EXPECT_GT(cook_files(files, shard, options).number("cells_made"), 0);
      working_copy.layer(Layer::mesh) = open_store_or_shard(shard)->table().layers.at(Layer::mesh);
      working_copy.import_cells(shard);
    }
    Summary summary;
    finish_local(working_copy, {}, summary);
    working_copy.publish();
  }
  EXPECT_TRUE(tile_bytes(archive) == tile_bytes(folder / "fresh.talus"));
}

TEST_F(LocalCook, ADryRunWritesNothing) {
  options.dry_run = true;
  const std::vector<std::string> files = sixteen_files();
  const Summary estimate = cook_files(files, archive, options);
  EXPECT_FALSE(std::filesystem::exists(archive));
  options.dry_run = false;
  cook_files(files, archive, options);
  EXPECT_GE(estimate.number("estimated_tiles"), tile_bytes(archive).size());
}

TEST_F(LocalCook, RefusesGroundWithoutAreaAndAnImpossibleBound) {
  const std::string line = obj("line.obj", {{{{{0, 0, 0}, {1, 1, 1}, {2, 2, 2}}}}});
  EXPECT_THAT(error_of([&] { cook_files({line}, archive, options); }), HasSubstr("line.obj"));
  EXPECT_FALSE(std::filesystem::exists(archive));
  options.max_error = 1e-6;
  EXPECT_THAT(error_of([&] { cook_files(sixteen_files(), archive, options); }),
              HasSubstr("--max-error"));
}

TEST_F(LocalCook, ARasterHoldsItsBoundAtEachPixelAndKeepsItsVoids) {
  const auto is_void = [](double x, double y) {
    return (x > 10 && x < 20 && y > 12 && y < 19 && !(x > 14 && x < 15 && y > 15 && y < 16)) ||
           (x > 30 && x < 31 && y > 4 && y < 5);
  };
  const auto height = [&](double x, double y) {
    return is_void(x, y) ? -9999 : 3 * local_waves(x, y);
  };
  options.keep_holes = true;
  const Summary summary =
      cook_files({grid("dem.asc", {0.3337, 0.5}, 1, 40, height)}, archive, options);
  EXPECT_EQ(summary.number("void_pixels"), 70);
  const Triangles finest = DecodedTerrain(archive).finest();
  EXPECT_NEAR(area_in_plan(finest), 39 * 39 - 70, 0.05);
  const SurfaceProbe cooked(finest);
  for (int row = 0; row < 40; ++row) {
    for (int column = 1; column < 39; ++column) {
      const glm::dvec2 at(column + 0.3337, row + 0.5);
      const double gap = cooked.gap({at, 3 * local_waves(at.x, at.y)}, 1e-7);
      ASSERT_TRUE(is_void(at.x, at.y) ? std::isinf(gap) : gap <= 0.05) << column << " " << row;
    }
  }
}

TEST_F(LocalCook, ARasterFillsInAroundAndInsideAMeshWithoutACrack) {
  Triangles mesh = square_of_quads({11.3, 9.85}, 1.7, 12,
                                   [](double x, double y) { return local_waves(y, x) - 2; });
  const glm::dvec3 in_hole =
      (mesh[100].corners[0] + mesh[100].corners[1] + mesh[100].corners[2]) / 3.0;
  mesh.erase(mesh.begin() + 100);
  for (GroundTriangle& triangle : mesh) triangle.material = "road";
  cook_files({grid("dem.asc", {0, 0}, 2, 24, local_waves), obj("road.obj", mesh)}, archive,
             options);

  const DecodedTerrain terrain(archive);
  const Triangles finest = terrain.finest();
  EXPECT_NEAR(area_in_plan(finest), 46 * 46, 0.01);
  for (const GroundEdge& edge : unshared_edges(finest)) {
    ASSERT_FALSE((Box2{{0.01, 0.01}, {45.99, 45.99}}.contains((edge[0] + edge[1]) / 2.0)));
  }
  const SurfaceProbe cooked(finest);
  for (const GroundTriangle& triangle : mesh)
    ASSERT_LE(cooked.gap(triangle.corners[0], 0.001, "road"), 0.05);
  EXPECT_LT(cooked.gap(in_hole, 0.001, "default"), INFINITY);
  // The pixels that are nearer to the mesh than this are drawn to meet it.
  for (int i = 0; i < 24; ++i)
    ASSERT_LE(cooked.gap({8, 2 * i, local_waves(8, 2 * i)}, 1e-7, "default"), 0.05);
  EXPECT_GT(cooked.gap({10, 20, local_waves(10, 20)}, 1e-7, "default"), 0.05);
}

TEST_F(LocalCook, NoJoinHasACrack) {
  options.source.priority = Priority::order;
  for (int i = 0; i < 12; ++i) {
    const auto lifted = [i](double x, double y) { return local_waves(y, x) + 0.7 * (i % 7 - 3); };
    const glm::dvec2 corner(9 + 0.437 * (i % 11), 8 + 0.291 * (i % 13));
    Triangles mesh = square_of_quads(corner, 0.9 + 0.4 * (i % 5), 8, lifted);
    mesh.erase(mesh.begin() + 40 + i % 30);
    const auto upper =
        i % 3 == 0 ? grid("fine.asc", corner, 0.5, 30, lifted) : obj("road.obj", mesh);
    const auto lower = i % 4 == 1 ? obj("ground.obj", square_of_quads({0, 0}, 2, 23, local_waves))
                                  : grid("dem.asc", {0, 0}, 2, 24, local_waves);
    cook_files({upper, lower}, archive, options);
    for (const GroundEdge& edge : unshared_edges(DecodedTerrain(archive).finest())) {
      ASSERT_FALSE((Box2{{0.01, 0.01}, {45.99, 45.99}}.contains((edge[0] + edge[1]) / 2.0))) << i;
    }
  }
}

}  // namespace
}  // namespace talus::testing
