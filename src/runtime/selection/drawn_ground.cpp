// What the last selection draws.
#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/plan_cross.h"
#include "runtime/selection/patch_vertex.h"
#include "talus/runtime/patches.h"

namespace talus {

std::vector<Patch> PatchSelector::patches_along(uint8_t side) const {
  const int axis = side == west_edge || side == east_edge ? 0 : 1;
  const bool far_side = side == east_edge || side == north_edge;
  std::vector<Patch> along;
  for (const Node& node : nodes_) {
    const int first = node.patch.first[axis];
    const bool on_side = far_side ? first + node.patch.size >= grid_.quads[axis] : first == 0;
    if (on_side && node.children == 0 && !node.empty) along.push_back(node.patch);
  }
  std::ranges::sort(along, {}, [&](const Patch& patch) { return patch.first[1 - axis]; });
  return along;
}

glm::dvec3 PatchSelector::vertex_any(const Source& source, const Patch& patch, glm::ivec2 v) const {
  const auto at = [&](glm::ivec2 index) {
    const glm::ivec2 sample = glm::min(patch.first + (index << patch.lod), grid_.quads);
    return glm::dvec3(grid_.origin + grid_.spacing * glm::dvec2(sample),
                      source.height(patch, sample));
  };
  const glm::dvec3 own = at(v);
  if (morph_target(v) == v) return own;
  const glm::dvec3 target = at(morph_target(v));
  if (std::isnan(own.z + target.z)) return own;
  const MorphBand morph = band(patch.lod);
  const double k =
      on_edges(v, options_.patch_quads, patch.coarser_edges)
          ? 1
          : std::clamp((glm::distance(eye_, own) - morph.start) * morph.scale, 0.0, 1.0);
  return own * (1 - k) + target * k;
}

std::optional<double> PatchSelector::drawn_height_any(const Source& source,
                                                      glm::dvec2 point) const {
  constexpr double slack = 1e-6;
  const glm::dvec2 position = (point - grid_.origin) / grid_.spacing;
  if (nodes_.empty() || !Box2{{0, 0}, grid_.quads}.grown(slack).contains(position)) {
    return std::nullopt;
  }
  const glm::ivec2 finest = glm::min(glm::ivec2(position), grid_.quads - 1);
  const glm::ivec2 root = finest / nodes_[0].patch.size;
  const Node* node = &nodes_[root.y * roots_.x + root.x];
  while (node->children != 0) {
    const glm::ivec2 half = (finest - node->patch.first) / (node->patch.size / 2);
    node = &nodes_[node->children + half.x + 2 * half.y];
  }
  if (node->empty) return std::nullopt;

  // Vertices slide west and south by at most one quad, so only these four can be over the point.
  const Patch& patch = node->patch;
  const glm::ivec2 quad = (finest - patch.first) >> patch.lod;
  std::array<std::array<glm::dvec3, 3>, 3> vertices{};
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < 3; ++x) {
      const glm::ivec2 v = glm::min(quad + glm::ivec2(x, y), options_.patch_quads);
      vertices[y][x] = vertex_any(source, patch, v) - glm::dvec3(point, 0);
    }
  }
  std::optional<double> height;
  double deepest_inside = -slack;
  const auto try_triangle = [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    const glm::dvec3 areas(plan_cross(b, c), plan_cross(c, a), plan_cross(a, b));
    const double whole = plan_cross(b - a, c - a);
    if (whole <= 1e-9 * grid_.spacing.x * grid_.spacing.y || std::isnan(a.z + b.z + c.z)) return;
    const double inside = std::min({areas.x, areas.y, areas.z}) / whole;
    if (inside < deepest_inside) return;
    deepest_inside = inside;
    height = a.z + (areas.y * (b.z - a.z) + areas.z * (c.z - a.z)) / whole;
  };
  for (int y = 0; y < 2; ++y) {
    for (int x = 0; x < 2; ++x) {
      try_triangle(vertices[y][x], vertices[y][x + 1], vertices[y + 1][x + 1]);
      try_triangle(vertices[y][x], vertices[y + 1][x + 1], vertices[y + 1][x]);
    }
  }
  return height;
}

}  // namespace talus
