#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cook/local/dirty_ground.h"

namespace talus::testing {
namespace {

/// The files slip by a quarter of a millimetre, and closing their gaps moves a vertex by up to two.
constexpr double slip = 0.00026;
constexpr double repaired_reach = 0.003;

/// $TALUS_SEEDS runs more of them.
uint32_t seed_count() {
  const char* count = std::getenv("TALUS_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  return count == nullptr ? 10 : static_cast<uint32_t>(std::stoul(count));
}

class DirtyMesh : public ::testing::TestWithParam<uint32_t> {
 protected:
  /// Every third seed has so small a budget that coarse tiles must move outlines and walls.
  [[nodiscard]] static bool squeezed() { return GetParam() % 3 == 2; }
  [[nodiscard]] static LocalSizes sizes() {
    LocalSizes sizes = tiny_tiles;
    if (squeezed()) sizes.most_faces = 24;
    return sizes;
  }

  [[nodiscard]] DecodedTerrain cook() const {
    cook_files(ground.files, folder / "a.talus", ground.options, sizes());
    return DecodedTerrain(folder / "a.talus");
  }

  /// Whether an edge is part of the clean ground's own outline.
  [[nodiscard]] bool on_outline(const GroundEdge& edge) const {
    return outline.gap((edge[0] + edge[1]) / 2.0, repaired_reach) <=
           ground.options.max_error.value_or(0) + slip;
  }

  TempFolder folder;
  DirtyGround ground{GetParam(), folder};
  std::mt19937 random{GetParam()};
  SurfaceProbe outline{[this] {
    Triangles lines;
    for (const auto& [a, b] : unshared_edges(ground.clean)) lines.push_back({{a, b, b}});
    return lines;
  }()};
};

TEST_P(DirtyMesh, EveryTileIsWithinItsErrorOfTheSourceBothWays) {
  const DecodedTerrain terrain = cook();
  const SurfaceProbe source(ground.clean);
  std::vector<glm::dvec3> source_points;
  for (const GroundTriangle& triangle : ground.clean) {
    const std::vector<glm::dvec3> points = points_on(triangle, random);
    source_points.insert(source_points.end(), {points[0], points[4], points[6]});
  }
  for (const auto& [key, tile] : terrain.tiles) {
    SCOPED_TRACE(to_string(key));
    if (tile.is_leaf) {
      ASSERT_LE(tile.entry.error, ground.options.max_error);
    }
    const double reach = repaired_reach + (squeezed() && !tile.is_leaf ? tile.entry.error : 0);
    for (const GroundTriangle& triangle : tile.triangles) {
      for (const glm::dvec3& point : points_on(triangle, random)) {
        ASSERT_LE(source.gap(point, reach), tile.entry.error + slip);
      }
    }
    const SurfaceProbe cooked(tile.triangles);
    const Box2 inside = tile.box.grown(-repaired_reach);
    for (const glm::dvec3& point : source_points) {
      if (point.x < inside.low.x || point.x > inside.high.x || !inside.contains(point)) continue;
      ASSERT_LE(cooked.gap(point, reach), tile.entry.error + slip);
    }
  }
}

TEST_P(DirtyMesh, AreaHolesAndMaterialsAreKept) {
  const DecodedTerrain terrain = cook();
  double rim = 0;
  for (const auto& [a, b] : unshared_edges(ground.clean)) rim += glm::length(b - a);
  std::vector<Triangles> surfaces{terrain.finest()};
  if (!squeezed()) surfaces.push_back(terrain.tiles.at({}).triangles);
  for (const Triangles& surface : surfaces) {
    EXPECT_NEAR(area_in_plan(surface), area_in_plan(ground.clean), 0.001 * rim);
    const SurfaceProbe cooked(surface);
    for (const glm::dvec3& hole : ground.holes) EXPECT_EQ(cooked.gap(hole, 0.05), INFINITY);
  }

  const SurfaceProbe source(ground.clean);
  for (const auto& [key, tile] : terrain.tiles) {
    const double reach = repaired_reach + (tile.is_leaf ? 0 : tile.entry.error);
    for (const GroundTriangle& triangle : tile.triangles) {
      ASSERT_LT(source.gap(points_on(triangle, random).back(), reach, triangle.material), INFINITY)
          << to_string(key);
      const auto& [a, b, c] = triangle.corners;
      ASSERT_GT(glm::normalize(glm::cross(b - a, c - a)).z, -0.011);
    }
  }
}

TEST_P(DirtyMesh, NoMixOfLevelsHasAnOpenEdge) {
  const DecodedTerrain terrain = cook();
  for (const GroundEdge& edge : unshared_edges(terrain.finest())) {
    ASSERT_TRUE(on_outline(edge)) << fmt::format("{} {} {}", edge[0].x, edge[0].y, edge[0].z);
  }
  Box2 extent;
  for (const GroundTriangle& triangle : ground.clean) extent.add(glm::dvec2(triangle.corners[0]));
  for (int mix = 0; mix < 4; ++mix) {
    Triangles all;
    const std::vector<const DecodedTile*> tiles = terrain.mix_of_levels(random);
    for (const DecodedTile* tile : tiles)
      all.insert(all.end(), tile->triangles.begin(), tile->triangles.end());
    for (const GroundEdge& edge : unshared_edges(all)) {
      // Coarse outlines may rise and fall, and in squeezed tiles move too, but never on a border.
      const glm::dvec3 middle = (edge[0] + edge[1]) / 2.0;
      const bool on_border = std::ranges::any_of(tiles, [&](const DecodedTile* tile) {
        return tile->box.contains(middle) && !tile->box.grown(-1e-6).contains(middle);
      });
      if (!on_border && squeezed()) continue;
      ASSERT_LT(outline.gap(middle, repaired_reach), INFINITY)
          << fmt::format("{} {} {}", middle.x, middle.y, middle.z);
    }
  }
}

TEST_P(DirtyMesh, APositionHasOneNormalInEveryTile) {
  std::map<std::array<double, 3>, glm::dvec3> normals;
  for (const auto& [key, tile] : cook().tiles) {
    for (size_t i = 0; i < tile.triangles.size(); ++i) {
      for (size_t corner = 0; corner < 3 && tile.triangles[i].material != "wall"; ++corner) {
        const glm::dvec3& p = tile.triangles[i].corners[corner];
        const glm::dvec3& normal = tile.normals[i][corner];
        ASSERT_GT(normal.z, 0);
        ASSERT_EQ(normals.try_emplace({p.x, p.y, p.z}, normal).first->second, normal)
            << to_string(key);
      }
    }
  }
}

TEST_P(DirtyMesh, FileOrderAndThreadsChangeNoByte) {
  cook_files(ground.files, folder / "a.talus", ground.options, sizes());
  // Files are read in the order of their names, so the names are shuffled too.
  std::vector<std::string> renamed;
  std::ranges::shuffle(ground.files, random);
  for (const std::string& file : ground.files) {
    renamed.push_back((folder / fmt::format("other{}.obj", 9 - renamed.size())).string());
    std::filesystem::copy_file(file, renamed.back());
  }
  cook_files(renamed, folder / "b.talus", ground.options, sizes(), {.threads = 4});
  EXPECT_TRUE(tile_bytes(folder / "a.talus") == tile_bytes(folder / "b.talus"));
}

INSTANTIATE_TEST_SUITE_P(Seeds, DirtyMesh, ::testing::Range(0U, seed_count()));

}  // namespace
}  // namespace talus::testing
