#include "cook/local/dirty_ground.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "talus/core/grid.h"

namespace talus::testing {
namespace {

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  int below(int end) { return static_cast<int>(random_() % static_cast<uint32_t>(end)); }
  bool one_in(int odds) { return below(odds) == 0; }
  /// From -1 to 1.
  double signed_unit() { return below(2000001) / 1e6 - 1; }
  double pick(std::initializer_list<double> values) {
    return values.begin()[below(static_cast<int>(values.size()))];
  }

 private:
  std::mt19937 random_;
};

Grid<glm::dvec3> random_nodes(Dice& dice) {
  Grid<glm::dvec3> nodes(10 + dice.below(14), 10 + dice.below(14));
  const double spacing = dice.pick({0.5, 1, 1.37, 4});
  const double jitter = dice.pick({0, 0, 0.001, 0.24});
  const double hills = dice.pick({0, 0.3, 3});
  const double noise = dice.pick({0, 0, 0.02, 0.4});
  const double slope = dice.pick({0, 0.1, 2});
  const glm::dvec2 origin =
      dice.one_in(2) ? glm::dvec2(-8, -4) : glm::dvec2(500000 + dice.pick({0, 0.3333}), 5200000);
  for (int y = 0; y < nodes.height(); ++y) {
    for (int x = 0; x < nodes.width(); ++x) {
      const glm::dvec2 at =
          glm::dvec2(x, y) + jitter * glm::dvec2{dice.signed_unit(), dice.signed_unit()};
      const double height = slope * at.x + hills * std::sin(at.x / 5) * std::cos(at.y / 4) +
                            noise * dice.signed_unit();
      nodes(x, y) = {origin + at * spacing, height};
    }
  }
  return nodes;
}

void add_quad(Triangles& triangles, std::array<glm::dvec3, 4> quad, const std::string& material,
              Dice& dice) {
  std::ranges::rotate(quad, quad.begin() + dice.below(2));
  triangles.push_back({{quad[0], quad[1], quad[2]}, material});
  triangles.push_back({{quad[0], quad[2], quad[3]}, material});
}

/// The triangle as a careless program might save it.
void add_dirty(Triangles& file, GroundTriangle triangle, Dice& dice, bool may_split = true) {
  std::ranges::rotate(triangle.corners, triangle.corners.begin() + dice.below(3));
  const auto [a, b, c] = triangle.corners;
  if (may_split && dice.one_in(12)) {
    const glm::dvec3 junction = a + (b - a) * (0.5 + 0.3 * dice.signed_unit());
    add_dirty(file, {{a, junction, c}, triangle.material}, dice, false);
    add_dirty(file, {{junction, b, c}, triangle.material}, dice, false);
    if (dice.one_in(2)) file.push_back({{a, junction, b}, triangle.material});
    return;
  }
  if (dice.one_in(30)) file.push_back({{a, b, b}, triangle.material});
  if (dice.one_in(20)) file.push_back(triangle);
  if (dice.one_in(2)) triangle.corners = {a, c, b};
  file.push_back(triangle);
}

}  // namespace

DirtyGround::DirtyGround(uint32_t seed, const TempFolder& folder) {
  Dice dice(seed);
  const Grid<glm::dvec3> nodes = random_nodes(dice);
  const int step_at = dice.one_in(2) ? 1 + dice.below(nodes.width() - 2) : nodes.width();
  const int bridge_at = dice.one_in(3) ? dice.below(nodes.height() - 1) : -1;
  const int road_at = dice.below(nodes.height());
  const glm::dvec3 up(0, 0, 3);
  for (int y = 0; y + 1 < nodes.height(); ++y) {
    for (int x = 0; x + 1 < nodes.width(); ++x) {
      std::array quad{nodes(x, y), nodes(x + 1, y), nodes(x + 1, y + 1), nodes(x, y + 1)};
      if (x == step_at)
        add_quad(clean, {quad[0], quad[0] + up, quad[3] + up, quad[3]}, "wall", dice);
      for (glm::dvec3& corner : quad) corner += x >= step_at ? up : glm::dvec3(0);
      if (y == bridge_at && x < step_at) {
        add_quad(clean,
                 {quad[0] + 2.0 * up, quad[1] + 2.0 * up, quad[2] + 2.0 * up, quad[3] + 2.0 * up},
                 "road", dice);
      } else if (dice.one_in(40)) {
        holes.push_back((quad[0] + quad[1] + quad[2] + quad[3]) / 4.0);
        continue;
      }
      add_quad(clean, quad, std::abs(y + x / 5 - road_at) < 2 ? "road" : "grass", dice);
    }
  }

  const size_t file_count = 1 + dice.below(4);
  for (size_t file = 0; file < file_count; ++file) {
    const glm::dvec3 slip =
        0.00025 * glm::dvec3{dice.signed_unit(), dice.signed_unit(), dice.signed_unit()};
    Triangles dirty;
    for (size_t i = clean.size() * file / file_count; i < clean.size() * (file + 1) / file_count;
         ++i) {
      GroundTriangle triangle = clean[i];
      for (glm::dvec3& corner : triangle.corners) corner += slip;
      add_dirty(dirty, triangle, dice);
    }
    files.push_back(folder.write(fmt::format("part{}.obj", file), as_obj(dirty)).string());
  }
  options.max_error = dice.pick({0.01, 0.05, 0.5});
  options.source.mesh.up = UpAxis::z;
}

}  // namespace talus::testing
