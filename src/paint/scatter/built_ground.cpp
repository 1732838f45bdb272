#include "paint/scatter/built_ground.h"

#include <algorithm>
#include <array>

#include "core/plan_cross.h"

namespace talus::painting {
namespace {

/// Metres from an instance's foot up to a mesh that is in its way. Tunnels lie below them, and high
/// viaducts above.
constexpr double least_in_the_way = -0.5;
constexpr double highest_deck_in_the_way = 25;

struct Cover {
  std::array<glm::dvec3, 3> corners;
  double reach = 0;

  [[nodiscard]] bool is_over(const glm::dvec3& foot) const {
    const glm::dvec3 areas = side_areas(corners, foot);
    if (std::min({areas.x, areas.y, areas.z}) < 0) return false;
    const double above = weighted_height(corners, areas) - foot.z;
    return above > least_in_the_way && above < reach;
  }
};

}  // namespace

std::vector<TileKey> world_tiles_over(const World& world, const Box2& box) {
  std::vector<TileKey> keys;
  if (world.tiles().empty()) return keys;
  const int level = world.tiles()[0].key.level;
  const glm::dvec2 side = tile_box(world.root(), {level, 0, 0}).size();
  const glm::ivec2 first = (box.low - world.root().low) / side + 1e-9;
  const glm::ivec2 last = (box.high - world.root().low) / side - 1e-9;
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      if (std::ranges::binary_search(world.tiles(), TileKey{level, x, y}, {}, &TileEntry::key))
        keys.push_back({level, x, y});
    }
  }
  return keys;
}

void clear_built_ground(const World& world, const Box2& box, std::vector<Instance>& instances) {
  std::vector<Cover> covers;
  for (const TileKey key : world_tiles_over(world, box)) {
    const WorldTile tile = world.read(key);
    for (const WorldMesh& mesh : tile.meshes) {
      const bool is_road = world.materials()[mesh.material].part == WorldPart::roads;
      const auto corner = [&](size_t i) {
        return tile.origin + glm::dvec3(mesh.positions[mesh.indices[i]]);
      };
      for (size_t i = 0; i < mesh.indices.size(); i += 3) {
        const glm::dvec3 a = corner(i);
        const glm::dvec3 b = corner(i + 1);
        const glm::dvec3 c = corner(i + 2);
        if (plan_cross(b - a, c - a) < 1e-3) continue;
        covers.push_back({{a, b, c}, is_road ? highest_deck_in_the_way : INFINITY});
      }
    }
  }
  if (covers.empty()) return;
  std::vector<std::pair<double, uint32_t>> from_west;
  for (uint32_t i = 0; i < instances.size(); ++i)
    from_west.emplace_back(instances[i].position.x, i);
  std::ranges::sort(from_west, {}, &std::pair<double, uint32_t>::first);
  std::vector<bool> is_covered(instances.size());
  for (const Cover& cover : covers) {
    const auto& [a, b, c] = cover.corners;
    const glm::dvec3 low = glm::min(a, glm::min(b, c));
    const glm::dvec3 high = glm::max(a, glm::max(b, c));
    for (auto at = std::ranges::lower_bound(from_west, std::pair(low.x, 0U));
         at != from_west.end() && at->first <= high.x; ++at) {
      const glm::dvec3& foot = instances[at->second].position;
      if (foot.y >= low.y && foot.y <= high.y && cover.is_over(foot)) is_covered[at->second] = true;
    }
  }
  size_t kept = 0;
  for (size_t i = 0; i < instances.size(); ++i) {
    if (!is_covered[i]) instances[kept++] = instances[i];
  }
  instances.resize(kept);
}

}  // namespace talus::painting
