#include "world/meshes/world_chunks.h"

#include <algorithm>

namespace talus {
namespace {

constexpr double widest_chunk = 600;

struct MaterialRow {
  std::string_view name;
  WorldPart part;
  std::array<double, 3> colour;
};

constexpr auto world_materials = std::to_array<MaterialRow>({
    {"motorway", WorldPart::roads, {0.075, 0.075, 0.08}},
    {"trunk", WorldPart::roads, {0.075, 0.075, 0.08}},
    {"primary", WorldPart::roads, {0.08, 0.08, 0.085}},
    {"secondary", WorldPart::roads, {0.08, 0.08, 0.085}},
    {"tertiary", WorldPart::roads, {0.085, 0.085, 0.09}},
    {"residential", WorldPart::roads, {0.09, 0.09, 0.092}},
    {"service", WorldPart::roads, {0.1, 0.1, 0.1}},
    {"junction", WorldPart::roads, {0.08, 0.08, 0.085}},
    {"track", WorldPart::roads, {0.22, 0.17, 0.11}},
    {"path", WorldPart::roads, {0.26, 0.23, 0.19}},
    {"rail", WorldPart::roads, {0.14, 0.115, 0.095}},
    {"steel", WorldPart::roads, {0.2, 0.19, 0.19}},
    {"concrete", WorldPart::roads, {0.33, 0.32, 0.3}},
    {"tunnel", WorldPart::roads, {0.36, 0.34, 0.3}},
    {"water", WorldPart::water, {0.01, 0.05, 0.075}},
    {"wall", WorldPart::buildings, {0.5, 0.44, 0.35}},
    {"roof", WorldPart::buildings, {0.24, 0.085, 0.05}},
    {"flat_roof", WorldPart::buildings, {0.2, 0.195, 0.19}},
});

/// Facets come in order along their ways, so a vertex that can be shared is among the latest.
uint32_t vertex_for(WorldMesh& mesh, glm::vec3 position, glm::vec3 normal, glm::vec2 uv) {
  constexpr size_t looked_at = 12;
  constexpr float smooth = 0.985F;
  const size_t count = mesh.positions.size();
  for (size_t i = count; i-- > count - std::min(count, looked_at);) {
    if (mesh.positions[i] == position && mesh.uvs[i] == uv &&
        glm::dot(mesh.normals[i], normal) > smooth)
      return static_cast<uint32_t>(i);
  }
  mesh.positions.push_back(position);
  mesh.normals.push_back(normal);
  mesh.uvs.push_back(uv);
  return static_cast<uint32_t>(count);
}

void append_facet(const Facet& facet, uint16_t material, WorldTile& tile) {
  auto mesh = std::ranges::lower_bound(tile.meshes, material, {}, &WorldMesh::material);
  if (mesh == tile.meshes.end() || mesh->material != material)
    mesh = tile.meshes.insert(mesh, {material});
  const glm::vec3 normal = glm::normalize(area_vector(facet));
  const auto vertex = [&](size_t i) {
    return vertex_for(*mesh, facet[i].at - tile.origin, normal, facet[i].uv);
  };
  const uint32_t first = vertex(0);
  uint32_t before = vertex(1);
  for (size_t i = 2; i < facet.size(); ++i) {
    const uint32_t next = vertex(i);
    if (first != before && before != next && next != first)
      mesh->indices.insert(mesh->indices.end(), {first, before, next});
    before = next;
  }
}

}  // namespace

WorldChunks::WorldChunks(const HeightfieldLayout& layout, const WorldRules& rules)
    : root_(layout.root()), extent_(layout.extent()) {
  while (level_ < TileKey::max_level && tile_box(root_, {level_, 0, 0}).size().x > widest_chunk)
    ++level_;
  const std::array builds{rules.roads.has_value(), rules.water.has_value(),
                          rules.buildings.has_value()};
  for (const auto& [name, part, colour] : world_materials) {
    if (builds.at(static_cast<size_t>(part)))
      materials_.push_back({std::string(name), part, {colour[0], colour[1], colour[2]}});
  }
}

glm::ivec2 WorldChunks::tile_at(glm::dvec2 point) const {
  const glm::dvec2 inside = glm::clamp(point, extent_.low, extent_.high - 1e-6);
  return (inside - root_.low) / tile_box(root_, {level_, 0, 0}).size();
}

WorldTile& WorldChunks::tile(glm::ivec2 place, double height) {
  const TileKey key{level_, place.x, place.y};
  const auto [found, is_new] = tiles_.try_emplace(key);
  if (is_new) found->second.origin = {tile_box(root_, key).centre(), std::round(height)};
  return found->second;
}

void WorldChunks::add(std::string_view material, const Facet& facet) {
  const Box3 box = bounds_of(facet);
  if (!extent_.intersects({box.low, box.high})) return;
  const auto number = static_cast<uint16_t>(
      std::ranges::find(materials_, material, &WorldMaterial::name) - materials_.begin());
  const glm::ivec2 first = tile_at(box.low);
  const glm::ivec2 last = tile_at(box.high);
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      const Facet part = part_inside(facet, tile_box(root_, {level_, x, y}).intersection(extent_));
      if (glm::length(area_vector(part)) > 1e-6)
        append_facet(part, number, tile({x, y}, box.low.z));
    }
  }
}

void WorldChunks::add(RoadEdge edge) {
  WorldTile& first = tile(tile_at(edge.points[0]), edge.points[0].z);
  first.edges.push_back(std::move(edge));
}

}  // namespace talus
