// Pictures of the ground.
#include "lists.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

namespace {

void add_image(const Imagery& imagery, TileKey wanted, Items<talus_image>& items) {
  const std::optional<TileKey> key = imagery.tile_showing(wanted);
  if (!key) return;
  if (const auto& file = items.memory.keep(imagery.read(*key)))
    items.add({key->packed(), area_of(imagery.box(*key)), file->data(), file->size()});
}

}  // namespace

talus_status talus_terrain_image(talus_terrain terrain, talus_tile_key key, size_t item_size,
                                 talus_list* list) {
  return list_items<talus_image>(item_size, list, [&](auto& items) {
    if (const auto imagery = terrain_of(terrain)->imagery())
      add_image(*imagery, key_of(key), items);
  });
}

talus_status talus_terrain_image_at(talus_terrain terrain, const double* point, int32_t level,
                                    size_t item_size, talus_list* list) {
  return list_items<talus_image>(item_size, list, [&](auto& items) {
    if (level < 0) throw Misuse("the level must not be negative");
    const glm::dvec2 place = point_of(point);
    const auto imagery = terrain_of(terrain)->imagery();
    if (!imagery) return;
    const TileKey key = imagery->key_at(place, std::min(level, imagery->finest_level()));
    if (imagery->box(key).contains(place)) add_image(*imagery, key, items);
  });
}
