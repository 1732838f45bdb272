#include "talus/runtime/water_surface.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

#include "core/plan_cross.h"

namespace talus {
namespace {

constexpr size_t water_leaf_triangles = 4;

Box2 in_plan(const Box3& box) { return {box.low, box.high}; }

/// The triangle's point that is nearest to `point` in plan.
glm::dvec3 nearest_in_plan(const std::array<glm::dvec3, 3>& corners, glm::dvec2 point) {
  const glm::dvec3 areas = side_areas(corners, point);
  if (areas.x + areas.y + areas.z > 0 && std::min({areas.x, areas.y, areas.z}) >= 0)
    return {point, weighted_height(corners, areas)};
  glm::dvec3 nearest = corners[0];
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3& a = corners[(i + 1) % 3];
    const glm::dvec3 edge = corners[(i + 2) % 3] - a;
    const glm::dvec2 along(edge);
    const double reached =
        glm::dot(point - glm::dvec2(a), along) / (glm::dot(along, along) + 1e-30);
    const glm::dvec3 foot = a + edge * std::clamp(reached, 0.0, 1.0);
    if (glm::distance(glm::dvec2(foot), point) < glm::distance(glm::dvec2(nearest), point))
      nearest = foot;
  }
  return nearest;
}

}  // namespace

WaterSurface::WaterSurface(const World& world, const Placement& placement) {
  for (const TileEntry& entry : world.tiles()) {
    const WorldTile tile = world.read(entry.key);
    for (const WorldMesh& mesh : tile.meshes) {
      if (world.materials()[mesh.material].part != WorldPart::water) continue;
      const auto corner = [&](size_t i) {
        return placement.to_world(tile.origin + glm::dvec3(mesh.positions[mesh.indices[i]]));
      };
      for (size_t i = 0; i < mesh.indices.size(); i += 3)
        triangles_.push_back({corner(i), corner(i + 1), corner(i + 2)});
    }
  }
  nodes_.resize(2 * std::bit_ceil(triangles_.size() / water_leaf_triangles + 1));
  build({.count = triangles_.size()});
}

void WaterSurface::build(const Branch& branch) {
  const std::span<Triangle> own = std::span(triangles_).subspan(branch.first, branch.count);
  Box3& box = nodes_[branch.node];
  for (const Triangle& triangle : own) {
    for (const glm::dvec3& corner : triangle) box.add(corner);
  }
  if (branch.count <= water_leaf_triangles) return;
  const int axis = box.size().x > box.size().y ? 0 : 1;
  const size_t half = branch.count / 2;
  std::ranges::nth_element(own, own.begin() + static_cast<ptrdiff_t>(half), {},
                           [axis](const Triangle& t) { return (t[0] + t[1] + t[2])[axis]; });
  build({2 * branch.node, branch.first, half});
  build({2 * branch.node + 1, branch.first + half, branch.count - half});
}

template <class Enter, class Visit>
void WaterSurface::walk(const Branch& branch, const Enter& enter, const Visit& visit) const {
  if (!enter(nodes_[branch.node])) return;
  if (branch.count <= water_leaf_triangles) {
    for (size_t i = 0; i < branch.count; ++i) visit(triangles_[branch.first + i]);
    return;
  }
  const size_t half = branch.count / 2;
  walk({2 * branch.node, branch.first, half}, enter, visit);
  walk({2 * branch.node + 1, branch.first + half, branch.count - half}, enter, visit);
}

std::optional<double> WaterSurface::height(glm::dvec2 point) const {
  // Stored positions are floats, so neighbouring tiles may part by this much.
  constexpr double rounding = 1e-3;
  return height_near(point, rounding);
}

std::optional<double> WaterSurface::height_near(glm::dvec2 point, double reach) const {
  std::optional<double> found;
  walk(
      {.count = triangles_.size()},
      [&](const Box3& box) { return in_plan(box).grown(reach).contains(point); },
      [&](const Triangle& triangle) {
        const glm::dvec3 nearest = nearest_in_plan(triangle, point);
        const double away = glm::distance(glm::dvec2(nearest), point);
        if (away > reach) return;
        reach = away;
        found = nearest.z;
      });
  return found;
}

HeightRange WaterSurface::height_range(const Box2& area) const {
  HeightRange range;
  const auto widens = [&](const Box3& box) {
    return in_plan(box).intersects(area) && (box.low.z < range.low || box.high.z > range.high);
  };
  walk({.count = triangles_.size()}, widens, [&](const Triangle& triangle) {
    Box3 box;
    for (const glm::dvec3& corner : triangle) box.add(corner);
    if (widens(box)) range.add({box.low.z, box.high.z});
  });
  return range;
}

}  // namespace talus
