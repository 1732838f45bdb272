#include "geometry/bare_earth/ground_points.h"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <vector>

#include "geometry/bare_earth/nearby.h"
#include "geometry/bare_earth/openings.h"
#include "geometry/bare_earth/pits.h"

namespace talus::bare_earth {
namespace {

constexpr size_t most_neighbours = 32;

float plan_distance(glm::vec3 offset) { return glm::length(glm::vec2(offset)); }

/// The plane of the neighbours that are near the origin's height, and so on its side of any step.
LocalPlane plane_on_own_level(std::span<const glm::vec3> offsets, float h, float s, float& gap) {
  std::array<float, most_neighbours> weights;
  float total = 0;
  gap = 0;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const float distance = plan_distance(offsets[i]);
    const float step = offsets[i].z / (h + s * distance);
    const float s2 = step * step;
    weights[i] = 1 / ((1 + distance * distance) * (1 + s2 * s2 * s2)) + 1e-20F;
    total += weights[i];
    gap += weights[i] * distance;
  }
  gap /= total;
  return fit_plane(offsets, weights);
}

bool continues_ground(std::span<const glm::vec3> offsets, float prominence) {
  if (offsets.size() < 3) return false;
  const float strict = 1 / (1 + 0.2F * prominence);
  float gap = 0;
  const LocalPlane all = plane_on_own_level(offsets, 1e3, 0, gap);
  if (all.height < 1.0F + 0.3F * gap &&
      -all.height <
          (0.25F + 0.05F * gap + 0.4F * std::min(all.slope(), 1.F) + 0.0F * all.roughness) * strict)
    return true;
  const LocalPlane own = plane_on_own_level(offsets, 0.3F, 0.3F, gap);
  int support = 0;
  const float tolerance =
      (0.2F + 0.03F * gap + 0.2F * std::min(own.slope(), 1.F)) / (1 + 0.1F * prominence);
  for (auto o : offsets) support += std::abs(o.z - own.at(o)) < 0.3F;
  return std::abs(own.height) < tolerance && support >= 4 && gap < 6;
}

void prune(const LowPoints& points, Marks& ground, float p0, float p1, float p2, float p3) {
  Marks kept = ground;
  std::array<glm::vec3, most_neighbours> room;
  for_each_point(points, [&](glm::ivec2 square) {
    if (ground(square.x, square.y) == 0) return;
    const auto offsets =
        nearest_marked(points, ground, square, search_radius, std::span(room).first(12));
    if (offsets.size() < 3) return;
    float gap = 0;
    const LocalPlane all = plane_on_own_level(offsets, 1e3, 0, gap);
    if (-all.height > p0 + p1 * gap + p2 * all.slope() + p3 * all.roughness ||
        all.height > 1.0F + 0.2F * gap + 3 * all.roughness)
      kept(square.x, square.y) = 0;
  });
  ground = std::move(kept);
}

void grow(const LowPoints& points, const Grid<float>& prominence, Marks& ground) {
  std::vector<glm::ivec2> waiting;
  for_each_point(points, [&](glm::ivec2 square) {
    if (ground(square.x, square.y) == 0) waiting.push_back(square);
  });
  constexpr int patch = 4;
  const int radius = 5;
  const int patches = (radius + patch - 1) / patch;
  Grid<int> changed(points.width() / patch + 1, points.height() / patch + 1, 0);
  std::array<glm::vec3, most_neighbours> room;
  std::vector<glm::ivec2> won;
  for (int round = 0; round < 5; ++round) {
    won.clear();
    std::erase_if(waiting, [&](glm::ivec2 square) {
      if (changed(square.x / patch, square.y / patch) != round) return false;
      const auto offsets =
          nearest_marked(points, ground, square, radius, std::span(room).first(10));
      if (!continues_ground(offsets, prominence(square.x, square.y))) return false;
      won.push_back(square);
      return true;
    });
    for (const glm::ivec2 square : won) {
      ground(square.x, square.y) = 1;
      for (int y = -patches; y <= patches; ++y) {
        for (int x = -patches; x <= patches; ++x)
          changed(square.x / patch + x, square.y / patch + y) = round + 1;
      }
    }
  }
}

}  // namespace

Marks find_ground_points(const LowPoints& points, const Marks& roofs) {
  Marks ground = all_but_pits(points);
  const Grid<float> prominence = prominences(points, ground);
  for (size_t i = 0; i < ground.values().size(); ++i) {
    if (prominence.values()[i] > 0 || roofs.values()[i] != 0) ground.values()[i] = 0;
  }
  prune(points, ground, 0.2F, 0.05F, 0.2F, 0.5F);
  grow(points, prominence, ground);
  prune(points, ground, 0.3F, 0.1F, 0.5F, 1);
  return ground;
}

}  // namespace talus::bare_earth
