// Roads, water and buildings.
#include "lists.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

static_assert(static_cast<int>(WorldPart::water) == TALUS_WORLD_PART_WATER &&
              static_cast<int>(WorldPart::buildings) == TALUS_WORLD_PART_BUILDINGS);
static_assert(static_cast<int>(SpanKind::bridge) == TALUS_SPAN_KIND_BRIDGE &&
              static_cast<int>(SpanKind::tunnel) == TALUS_SPAN_KIND_TUNNEL);

talus_status talus_terrain_world_materials(talus_terrain terrain, size_t item_size,
                                           talus_list* list) {
  return list_items<talus_world_material>(item_size, list, [&](auto& items) {
    const auto world = terrain_of(terrain)->world();
    if (!world) return;
    for (const WorldMaterial& material : items.memory.keep(world->materials())) {
      talus_world_material item{.name = material.name.c_str(),
                                .part = static_cast<int32_t>(material.part)};
      put(item.colour, material.colour);
      items.add(item);
    }
  });
}

talus_status talus_terrain_world_meshes(talus_terrain terrain, talus_tile_key key, size_t item_size,
                                        talus_list* list) {
  return list_items<talus_world_mesh>(item_size, list, [&](auto& items) {
    const auto world = terrain_of(terrain)->world();
    if (!world) return;
    const WorldTile& tile = items.memory.keep(world->read(key_of(key)));
    for (const WorldMesh& mesh : tile.meshes) {
      talus_world_mesh item{.vertex_count = mesh.positions.size(),
                            .positions = first_of<float>(mesh.positions),
                            .normals = first_of<float>(mesh.normals),
                            .uvs = first_of<float>(mesh.uvs),
                            .index_count = mesh.indices.size(),
                            .indices = mesh.indices.data(),
                            .material = mesh.material};
      put(item.origin, tile.origin);
      items.add(item);
    }
  });
}

talus_status talus_terrain_roads(talus_terrain terrain, talus_tile_key key, size_t item_size,
                                 talus_list* list) {
  return list_items<talus_road>(item_size, list, [&](Items<talus_road>& items) {
    const auto world = terrain_of(terrain)->world();
    if (!world) return;
    for (RoadEdge& edge :
         items.memory.keep(key == -1 ? world->edges() : world->read(key_of(key)).edges)) {
      const auto& attributes =
          items.memory.keep(attributes_of(std::move(edge.attributes), items.memory));
      items.add({edge.layer.c_str(), edge.id, attributes.data(), attributes.size(),
                 edge.kind.c_str(), first_of<double>(edge.points), edge.points.size(), edge.width,
                 edge.from, edge.to, edge.lanes_forward, edge.lanes_backward,
                 static_cast<int32_t>(edge.span)});
    }
  });
}

talus_status talus_terrain_water_heights(talus_terrain terrain, const double* points, size_t count,
                                         double reach, double* heights, size_t capacity) {
  return guarded([&] {
    if (!(reach >= 0)) throw Misuse("the reach must not be negative");
    auto answer = room_for(count, heights, capacity).begin();
    const auto water = terrain_of(terrain)->water();
    for (const glm::dvec2 point : points_of(points, count)) {
      std::optional<double> height;
      if (water) height = reach > 0 ? water->height_near(point, reach) : water->height(point);
      *answer++ = height.value_or(no_answer);
    }
  });
}

talus_status talus_terrain_water_range(talus_terrain terrain, const talus_area* area,
                                       talus_height_range* range) {
  return guarded([&] {
    const Box2 box = box_of(area);
    const auto water = terrain_of(terrain)->water();
    required(range, "range") = range_of(water ? water->height_range(box) : HeightRange{});
  });
}
