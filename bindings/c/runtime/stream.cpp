// Streams of what to draw.
#include "any_stream.h"
#include "loading.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

namespace {

Transition transition_of(talus_bool stitch) {
  return stitch != 0 ? Transition::stitch : Transition::morph;
}

/// From the settings of either ground or water.
template <class Settings>
PatchOptions patch_options(const Settings& settings) {
  const PatchOptions usual;
  const auto ranges = array_of(settings.ranges, settings.range_count, "ranges");
  return {.patch_quads = or_default(settings.patch_quads, usual.patch_quads),
          .transition = transition_of(settings.stitch),
          .morph_start = or_default(settings.morph_start, usual.morph_start),
          .ranges = {ranges.begin(), ranges.end()}};
}

StreamOptions stream_options(const talus_stream_settings& settings) {
  StreamOptions chosen;
  chosen.executor = executor_of(settings.executor);
  chosen.budget_bytes = or_default(settings.budget_bytes, chosen.budget_bytes);
  chosen.arrivals_per_update = or_default(settings.arrivals_per_update, chosen.arrivals_per_update);
  chosen.await_confirmation = settings.await_confirmation != 0;
  chosen.change_in_place = settings.change_in_place != 0;
  chosen.buffers = buffer_options(settings);
  chosen.retry = retry_options(settings);
  return chosen;
}

talus_stream stream_handle(AnyStream::Kind stream) {
  return {handles<AnyStream>().add(std::make_shared<AnyStream>(std::move(stream)))};
}

talus_stream ground_stream(talus_terrain terrain, const talus_stream_settings& settings) {
  const auto open = terrain_of(terrain);
  if (open->surface() == Layer::mesh)
    return stream_handle(MeshStream(*open, stream_options(settings)));
  return stream_handle(HeightStream(*open, stream_options(settings), patch_options(settings),
                                    terrains_of(settings.neighbours, settings.neighbour_count)));
}

template <class Use>
void with_stream(talus_stream stream, Use use) {
  with_locked<AnyStream>(stream.id, use);
}

void update_stream(talus_stream stream, const talus_camera& camera, talus_update* update) {
  // Before the update, whose arrivals would otherwise be lost.
  size_of(update, "the update");
  with_stream(stream, [&](AnyStream& open) {
    give_update<AnyStream>(stream.id, update, open.advance(view_of(camera)));
  });
}

talus_status list_stream_tiles(talus_stream stream,
                               std::span<const AnyTile> (AnyStream::*tiles)() const,
                               size_t item_size, talus_list* list) {
  return list_items<talus_tile_buffers>(item_size, list, [&](auto& items) {
    with_stream(stream, [&](const AnyStream& open) {
      for (const AnyTile& tile : (open.*tiles)()) add_buffers(tile, items);
    });
  });
}

}  // namespace

talus_status talus_stream_open(talus_terrain terrain, const talus_stream_options* options,
                               talus_stream* stream) {
  return guarded([&] {
    talus_stream& result = required(stream, "stream") = {};
    const talus_stream_options given = options_of(options);
    result = ground_stream(terrain, {.budget_bytes = given.budget_bytes,
                                     .arrivals_per_update = given.arrivals_per_update,
                                     .patch_quads = given.patch_quads,
                                     .y_up = given.y_up});
  });
}

talus_status talus_stream_open_with(talus_terrain terrain, const talus_stream_settings* settings,
                                    talus_stream* stream) {
  return guarded([&] {
    talus_stream& result = required(stream, "stream") = {};
    result = ground_stream(terrain, options_of(settings));
  });
}

talus_status talus_stream_open_water(const talus_water_settings* settings, talus_stream* stream) {
  return guarded([&] {
    if (stream != nullptr) *stream = {};
    const talus_water_settings given = options_of(settings);
    const User user = user_of(given.user, given.release);
    talus_stream& result = required(stream, "stream");
    WaterOptions water{.level = given.level, .wave_height = given.wave_height};
    water.spacing = or_default(given.spacing, water.spacing);
    water.reach = or_default(given.reach, water.reach);
    if (given.waves != nullptr) {
      water.waves = [user, waves = given.waves](glm::dvec2 point) {
        return waves(user.get(), point.x, point.y);
      };
    }
    if (given.terrain.id != 0) {
      water.surface = terrain_of(given.terrain)->water();
      if (!water.surface)
        throw Error("the terrain has no world, and so no water. Build it from a recipe with one.");
    }
    result = stream_handle(WaterStream(std::move(water), patch_options(given)));
  });
}

talus_status talus_stream_close(talus_stream stream) {
  return guarded([&] { handles<AnyStream>().remove(stream.id); });
}

talus_status talus_stream_update(talus_stream stream, const talus_view* view,
                                 talus_update* update) {
  return guarded([&] {
    const talus_view given = take(view, "the view");
    talus_camera camera{
        .fov_y = given.fov_y, .lod_factor = given.lod_factor, .pixel_error = given.pixel_error};
    std::ranges::copy(given.eye, camera.eye);
    std::ranges::copy(given.forward, camera.forward);
    std::ranges::copy(given.up, camera.up);
    std::ranges::copy(given.viewport, camera.viewport);
    update_stream(stream, camera, update);
  });
}

talus_status talus_stream_update_with(talus_stream stream, const talus_camera* camera,
                                      talus_update* update) {
  return guarded([&] { update_stream(stream, take(camera, "the camera"), update); });
}

talus_status talus_stream_describe(talus_stream stream, talus_stream_info* info) {
  return guarded([&] {
    with_stream(stream, [&](const AnyStream& open) { give(info, open.info(), "info"); });
  });
}

talus_status talus_stream_arrived(talus_stream stream, size_t item_size, talus_list* list) {
  return list_stream_tiles(stream, &AnyStream::arrived, item_size, list);
}

talus_status talus_stream_changed(talus_stream stream, size_t item_size, talus_list* list) {
  return list_stream_tiles(stream, &AnyStream::changed, item_size, list);
}

talus_status talus_stream_failures(talus_stream stream, size_t item_size, talus_list* list) {
  return list_items<talus_failure>(item_size, list, [&](auto& items) {
    with_stream(stream, [&](const AnyStream& open) { add_failures(open.failures(), items); });
  });
}

talus_status talus_stream_confirm(talus_stream stream, talus_tile_key key) {
  return guarded([&] { with_stream(stream, [&](AnyStream& open) { open.confirm(key_of(key)); }); });
}

talus_status talus_stream_set_stitch(talus_stream stream, talus_bool stitch) {
  return guarded([&] {
    with_stream(stream, [&](AnyStream& open) { open.set_transition(transition_of(stitch)); });
  });
}

talus_status talus_stream_heights(talus_stream stream, const double* points, size_t count,
                                  double* heights, size_t capacity) {
  return guarded([&] {
    with_stream(stream, [&](const AnyStream& open) {
      open.heights(points_of(points, count), room_for(count, heights, capacity));
    });
  });
}

talus_status talus_stream_vertices(talus_stream stream, size_t patch, double* positions,
                                   size_t capacity) {
  return guarded([&] {
    with_stream(stream, [&](const AnyStream& open) {
      open.vertices(patch, reinterpret_cast<glm::dvec3*>(positions), capacity);
    });
  });
}

talus_status talus_stream_seam(talus_stream first, talus_stream second, talus_list* list) {
  return give_list(list, [&](ListMemory& memory) {
    if (first.id == second.id) throw Misuse("a seam needs two different streams");
    const auto a = handles<AnyStream>().get(first.id);
    const auto b = handles<AnyStream>().get(second.id);
    const std::scoped_lock lock(a->mutex, b->mutex);
    auto& corners = memory.keep(std::vector<glm::dvec3>());
    append_seam(a->seam_side(), b->seam_side(), corners);
    return talus_list{corners.data(), 3 * corners.size()};
  });
}

talus_status talus_stream_vertex_blocks(talus_stream stream, int32_t limit, size_t item_size,
                                        talus_list* list) {
  return list_items<talus_vertex_block>(item_size, list, [&](auto& items) {
    with_stream(stream, [&](AnyStream& open) {
      for (const auto& [first, stride, vertices] : open.blocks(limit).blocks())
        items.add({{first.x, first.y}, {vertices.x, vertices.y}, stride});
    });
  });
}

talus_status talus_stream_block_indices(talus_stream stream, int32_t limit, size_t patch,
                                        size_t* block, uint32_t* indices, size_t capacity,
                                        size_t* count) {
  return guarded([&] {
    with_stream(stream, [&](AnyStream& open) {
      std::vector<uint32_t> made;
      open.blocks(limit).append_indices(open.patch(patch), made);
      required(block, "block") = open.blocks(limit).block_of(open.patch(patch));
      required(count, "count") = made.size();
      std::ranges::copy(made, room_for(made.size(), indices, capacity).begin());
    });
  });
}
