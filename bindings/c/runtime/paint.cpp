// Paint, and the instances that were scattered with it.
#include "lists.h"
#include "open_terrain.h"
#include "talus/runtime/paint_weights.h"

using namespace talus;
using namespace talus::c;

namespace {

talus_shape shape_of(InstanceShape shape) {
  switch (shape) {
    case InstanceShape::conifer:
      return TALUS_SHAPE_CONIFER;
    case InstanceShape::broadleaf:
      return TALUS_SHAPE_BROADLEAF;
    case InstanceShape::bush:
      return TALUS_SHAPE_BUSH;
    case InstanceShape::rock:
      return TALUS_SHAPE_ROCK;
    case InstanceShape::grass:
      break;
  }
  return TALUS_SHAPE_GRASS;
}

void add_instances(const std::vector<Instance>& instances, Items<talus_instance>& items) {
  for (const auto& [foot, turn, scale, kind] : instances)
    items.add({{foot.x, foot.y, foot.z}, turn, scale, kind});
}

}  // namespace

talus_status talus_terrain_paint_weights(talus_terrain terrain, const double* points, size_t count,
                                         float* weights, size_t capacity) {
  return guarded([&] {
    const auto open = terrain_of(terrain);
    paint_weights(*open, points_of(points, count),
                  room_for(count * open->materials().size(), weights, capacity));
  });
}

talus_status talus_terrain_splatmaps(talus_terrain terrain, talus_tile_key key, size_t most_layers,
                                     size_t item_size, talus_list* list) {
  return list_items<talus_splatmap>(item_size, list, [&](auto& items) {
    const auto all = terrain_of(terrain)->splatmaps();
    if (!all) return;
    const Splatmaps chosen = all->with_fewer_layers(or_default(most_layers, all->layers().size()));
    const std::optional<SplatTile>& tile = items.memory.keep(chosen.read(key_of(key)));
    for (size_t i = 0; tile && i < tile->layers.size(); ++i) {
      const Grid<uint8_t>& layer = tile->layers[i];
      items.add({items.memory.text(chosen.layers()[i].name),
                 layer.empty() ? nullptr : layer.values().data()});
    }
  });
}

talus_status talus_terrain_instance_kinds(talus_terrain terrain, size_t item_size,
                                          talus_list* list) {
  return list_items<talus_instance_kind>(item_size, list, [&](auto& items) {
    const auto instances = terrain_of(terrain)->instances();
    if (!instances) return;
    for (const InstanceKind& kind : items.memory.keep(instances->kinds())) {
      items.add({kind.name.c_str(),
                 kind.model.c_str(),
                 kind.height,
                 {kind.colour.x, kind.colour.y, kind.colour.z},
                 shape_of(kind.shape)});
    }
  });
}

talus_status talus_terrain_instances_in(talus_terrain terrain, const talus_area* area,
                                        size_t item_size, talus_list* list) {
  return list_items<talus_instance>(item_size, list, [&](auto& items) {
    const Box2 box = box_of(area);
    if (const auto instances = terrain_of(terrain)->instances())
      add_instances(instances->within(box), items);
  });
}

talus_status talus_terrain_instances_of(talus_terrain terrain, talus_tile_key key, size_t item_size,
                                        talus_list* list) {
  return list_items<talus_instance>(item_size, list, [&](auto& items) {
    if (const auto instances = terrain_of(terrain)->instances())
      add_instances(instances->read(key_of(key)), items);
  });
}
