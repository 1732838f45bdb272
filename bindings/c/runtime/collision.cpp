// The ground for physics engines.
#include "talus/runtime/collision.h"

#include "call_lock.h"
#include "loading.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

namespace {

/// What a talus_collision_stream stands for.
struct OpenCollision {
  explicit OpenCollision(CollisionStream opened) : stream(std::move(opened)) {}

  CallLock mutex;
  CollisionStream stream;
  CollisionUpdate last;
  std::vector<talus_tile_key> left;
};

template <class Use>
void with_collision(talus_collision_stream stream, Use use) {
  with_locked<OpenCollision>(stream.id, use);
}

/// It points into `piece`.
talus_collision collision_of(const CollisionPiece& piece) {
  const CollisionHeightfield& field = piece.heightfield;
  const CollisionMesh& mesh = piece.mesh;
  talus_collision item{.key = piece.key.packed(),
                       .area = area_of(piece.area),
                       .heights = first_of<float>(field.heights),
                       .lowest = field.lowest,
                       .highest = field.highest,
                       .sample_materials = first_of<int32_t>(field.materials),
                       .has_holes = field.has_holes,
                       .vertex_count = mesh.positions.size(),
                       .positions = first_of<float>(mesh.positions),
                       .index_count = mesh.indices.size(),
                       .indices = first_of<uint32_t>(mesh.indices),
                       .triangle_materials = first_of<int32_t>(mesh.materials)};
  put(item.heights_origin, field.origin);
  put(item.spacing, field.spacing);
  put(item.size, field.size);
  put(item.mesh_origin, mesh.origin);
  return item;
}

talus_status list_pieces(
    talus_collision_stream stream,
    std::vector<std::shared_ptr<const CollisionPiece>> CollisionUpdate::* pieces, size_t item_size,
    talus_list* list) {
  return list_items<talus_collision>(item_size, list, [&](auto& items) {
    with_collision(stream, [&](const OpenCollision& open) {
      for (const auto& piece : items.memory.keep(open.last.*pieces))
        items.add(collision_of(*piece));
    });
  });
}

CollisionFocus focus_of(const talus_focus& focus) {
  return {glm::make_vec2(focus.point), focus.radius};
}

}  // namespace

talus_status talus_terrain_collision_heightfield(talus_terrain terrain, const talus_area* area,
                                                 double spacing, size_t item_size,
                                                 talus_list* list) {
  return list_items<talus_collision>(item_size, list, [&](auto& items) {
    const auto open = terrain_of(terrain);
    CollisionPiece& piece = items.memory.keep(CollisionPiece{.area = box_of(area)});
    piece.heightfield = spacing == 0 ? collision_heightfield(*open, piece.area)
                                     : collision_heightfield(*open, piece.area, spacing);
    if (!piece.heightfield.empty()) items.add(collision_of(piece));
  });
}

talus_status talus_terrain_collision_mesh(talus_terrain terrain, const talus_area* area,
                                          size_t item_size, talus_list* list) {
  return list_items<talus_collision>(item_size, list, [&](auto& items) {
    CollisionPiece& piece = items.memory.keep(CollisionPiece{.area = box_of(area)});
    piece.mesh = collision_mesh(*terrain_of(terrain), piece.area);
    if (!piece.mesh.empty()) items.add(collision_of(piece));
  });
}

talus_status talus_collision_stream_open(talus_terrain terrain,
                                         const talus_collision_settings* settings,
                                         talus_collision_stream* stream) {
  return guarded([&] {
    talus_collision_stream& result = required(stream, "stream") = {};
    const talus_collision_settings given = options_of(settings);
    CollisionOptions chosen;
    chosen.executor = executor_of(given.executor);
    chosen.piece_size = or_default(given.piece_size, chosen.piece_size);
    chosen.retry = retry_options(given);
    chosen.always_mesh = given.always_mesh != 0;
    chosen.arrivals_per_update = or_default(given.arrivals_per_update, chosen.arrivals_per_update);
    result.id = handles<OpenCollision>().add(
        std::make_shared<OpenCollision>(CollisionStream(*terrain_of(terrain), chosen)));
  });
}

talus_status talus_collision_stream_close(talus_collision_stream stream) {
  return guarded([&] { handles<OpenCollision>().remove(stream.id); });
}

talus_status talus_collision_stream_update(talus_collision_stream stream, const talus_focus* foci,
                                           size_t item_size, size_t count,
                                           talus_collision_update* update) {
  return guarded([&] {
    // Before the update, whose arrivals would otherwise be lost.
    size_of(update, "the update");
    std::vector<CollisionFocus> places;
    for (const talus_focus& focus : take_items(foci, item_size, count, "foci"))
      places.push_back(focus_of(focus));
    with_collision(stream, [&](OpenCollision& open) {
      const CollisionUpdate& last = open.last = open.stream.update(places);
      pack_keys(last.left, open.left);
      give_update<OpenCollision>(stream.id, update,
                                 {.left = open.left.data(),
                                  .left_count = open.left.size(),
                                  .arrived_count = last.arrived.size(),
                                  .changed_count = last.changed.size(),
                                  .failure_count = last.failed.size(),
                                  .retrying_count = static_cast<size_t>(last.retrying),
                                  .resident_bytes = last.resident_bytes,
                                  .settled = last.settled});
    });
  });
}

talus_status talus_collision_stream_arrived(talus_collision_stream stream, size_t item_size,
                                            talus_list* list) {
  return list_pieces(stream, &CollisionUpdate::arrived, item_size, list);
}

talus_status talus_collision_stream_changed(talus_collision_stream stream, size_t item_size,
                                            talus_list* list) {
  return list_pieces(stream, &CollisionUpdate::changed, item_size, list);
}

talus_status talus_collision_stream_failures(talus_collision_stream stream, size_t item_size,
                                             talus_list* list) {
  return list_items<talus_failure>(item_size, list, [&](auto& items) {
    with_collision(stream,
                   [&](const OpenCollision& open) { add_failures(open.last.failed, items); });
  });
}

talus_status talus_collision_stream_ready(talus_collision_stream stream, const talus_focus* focus,
                                          size_t item_size, talus_bool* ready) {
  return guarded([&] {
    const CollisionFocus place = focus_of(take_item(&required(focus, "focus"), item_size, 0));
    with_collision(stream, [&](const OpenCollision& open) {
      required(ready, "ready") = open.stream.ready(place);
    });
  });
}
