// Polygons, to ask about and to draw.
#include "lists.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

talus_status talus_terrain_polygon_at(talus_terrain terrain, const double* point, talus_bool* found,
                                      talus_list* list) {
  return list_values(list, [&](ListMemory& memory) {
    const glm::dvec2 place = point_of(point);
    const auto polygons = terrain_of(terrain)->polygons();
    auto feature = polygons ? polygons->feature_at(place) : std::nullopt;
    if (found != nullptr) *found = feature.has_value();
    return attributes_of(std::move(feature).value_or(std::vector<Attribute>()), memory);
  });
}

talus_status talus_terrain_polygon_nodes(talus_terrain terrain, size_t item_size,
                                         talus_list* list) {
  return list_items<talus_polygon_node>(item_size, list, [&](auto& items) {
    const auto polygons = terrain_of(terrain)->polygons();
    if (!polygons) return;
    for (const PolygonNode& node : polygons->nodes()) {
      const auto& [low, high] = node.bounds;
      items.add({area_of({low, high}), range_of({low.z, high.z}), node.error,
                 items.memory.keep(node.children).data(), node.children.size()});
    }
  });
}

talus_status talus_terrain_polygon_volumes(talus_terrain terrain, size_t node, size_t item_size,
                                           talus_list* list) {
  return list_items<talus_polygon_volume>(item_size, list, [&](Items<talus_polygon_volume>& items) {
    const auto polygons = terrain_of(terrain)->polygons();
    if (!polygons) return;
    if (node >= polygons->nodes().size()) throw Misuse("there is no such node");
    const PolygonTile tile = polygons->read(polygons->nodes()[node]);
    const ShadowVolumes& volumes = items.memory.keep(extrude(tile));
    for (const PolygonShape& shape : volumes.shapes) {
      const auto& attributes =
          items.memory.keep(attributes_of(tile.properties_of(shape.feature), items.memory));
      items.add({{volumes.centre.x, volumes.centre.y, volumes.centre.z},
                 volumes.positions.size(),
                 first_of<float>(volumes.positions),
                 shape.index_count,
                 volumes.indices.data() + shape.first_index,
                 attributes.data(),
                 attributes.size()});
    }
  });
}
