#include "geometry/one_height/tin_joiner.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <random>
#include <set>

#include "geometry/one_height/top_faces.h"

namespace talus {
namespace {

constexpr int joined_cell = 4000;
constexpr int joined_cells = 4;

/// A square of tiles of several levels. Each is two terraces, with some slabs and walls over them.
class TerracedTown {
 public:
  explicit TerracedTown(uint32_t seed) : random_(seed) {}

  void add(TinJoiner& joiner, glm::i64vec2 first_cell, int cells) {
    if (cells == joined_cells || (cells > 1 && up_to(1) == 0)) {
      for (int quadrant = 0; quadrant < 4; ++quadrant) {
        const glm::i64vec2 corner(quadrant & 1, quadrant >> 1);
        add(joiner, first_cell + corner * int64_t{cells / 2}, cells / 2);
      }
      return;
    }
    OpenTin tile;
    for (const LooseFace& face : top_faces(faces(cells * joined_cell))) {
      TinFace& placed = tile.faces.emplace_back();
      for (size_t i = 0; i < 3; ++i) {
        const glm::i64vec2 key = first_cell * int64_t{joined_cell} + glm::i64vec2(face.corners[i]);
        placed.places[i] = static_cast<uint32_t>(tile.places.size());
        placed.heights[i] = face.corners[i].z;
        tile.places.push_back({key, key * parts_per_step, face.corners[i].z});
      }
    }
    joiner.add(first_cell, tile);
  }

 private:
  int up_to(int most) { return static_cast<int>(random_() % (most + 1)); }

  std::vector<LooseFace> faces(int side) {
    const int low = 100 * up_to(2);
    const int high = 100 * up_to(2);
    std::vector<LooseFace> made{{{{{0, 0, low}, {side, 0, low}, {side, side, low}}}},
                                {{{{0, 0, high}, {side, side, high}, {0, side, high}}}}};
    // Few places are chosen from, so that corners often fall on edges, borders and each other.
    for (int slabs = up_to(2); slabs > 0; --slabs) {
      for (glm::ivec3& corner : made.emplace_back().corners)
        corner = {side / 8 * up_to(8), side / 8 * up_to(8), 300 + up_to(200)};
    }
    return made;
  }

  std::mt19937 random_;
};

RC_GTEST_PROP(TinJoiner, MakesOneSheetOfWallsOverlapsAndUnevenTiles,
              (uint32_t seed, bool has_gaps)) {
  std::map<std::pair<int64_t, int64_t>, std::pair<uint64_t, int64_t>> points;
  std::set<std::pair<uint64_t, uint64_t>> edges;
  double area = 0;
  int64_t faces = 0;
  bool is_sound = true;
  TinJoiner joiner({joined_cell, has_gaps, 0}, [&](const JoinedFace& face) {
    const glm::i64vec3 u = face.corners[1] - face.corners[0];
    const glm::i64vec3 v = face.corners[2] - face.corners[0];
    is_sound = is_sound && u.x * v.y > u.y * v.x;
    area += static_cast<double>(u.x * v.y - u.y * v.x) / 2;
    ++faces;
    for (size_t i = 0; i < 3; ++i) {
      const glm::i64vec3& at = face.corners[i];
      const std::pair point(face.ids[i], at.z);
      is_sound = is_sound && points.try_emplace({at.x, at.y}, point).first->second == point &&
                 edges.emplace(face.ids[i], face.ids[(i + 1) % 3]).second;
    }
  });
  TerracedTown(seed).add(joiner, {0, 0}, joined_cells);
  joiner.finish();
  RC_ASSERT(is_sound);

  // At the outline, the foot of a wall moves inwards by a few steps.
  constexpr double side = double{joined_cell} * joined_cells * parts_per_step;
  RC_ASSERT(area <= side * side);
  RC_ASSERT(area > side * side * 0.999);
  // By Euler's formula, it is one piece with no crack.
  const int64_t open = std::ranges::count_if(
      edges, [&](const auto& edge) { return !edges.contains({edge.second, edge.first}); });
  RC_ASSERT(std::ssize(points) - (std::ssize(edges) + open) / 2 + faces == 1);
}

TEST(TinJoiner, FlipsASliverThatTheMapTurnsOver) {
  OpenTin tile;
  tile.places = {{{0, 10}, {0, 10}}, {{90, 10}, {90, 10}}, {{45, 11}, {45, 9}}, {{45, 1}, {45, 1}}};
  tile.faces = {{{0, 1, 2}}, {{1, 0, 3}}};
  std::vector<int64_t> areas;
  TinJoiner joiner({.cell = 100, .closes_gaps = true}, [&](const JoinedFace& face) {
    const glm::i64vec3 u = face.corners[1] - face.corners[0];
    const glm::i64vec3 v = face.corners[2] - face.corners[0];
    areas.push_back(u.x * v.y - u.y * v.x);
  });
  joiner.add({0, 0}, tile);
  joiner.finish();
  EXPECT_EQ(areas, (std::vector<int64_t>{360, 360}));
}

}  // namespace
}  // namespace talus
