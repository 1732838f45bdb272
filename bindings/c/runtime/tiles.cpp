#include "tiles.h"

#include "loading.h"
#include "open_terrain.h"
#include "talus/runtime/stitching.h"

using namespace talus;
using namespace talus::c;

talus_tile c::tile_of(const AnyTile& tile) {
  if (const auto* found = std::get_if<0>(&tile)) {
    const HeightBuffers& field = **found;
    return {field.key.packed(), field.heights.data(), first_of<int8_t>(field.normals)};
  }
  const MeshBuffers& mesh = *std::get<1>(tile);
  return {.key = mesh.key.packed(),
          .origin = {mesh.origin.x, mesh.origin.y, mesh.origin.z},
          .vertex_count = mesh.positions.size(),
          .positions = first_of<float>(mesh.positions),
          .normals = first_of<float>(mesh.normals),
          .materials = first_of<uint16_t>(mesh.materials),
          .index_count = mesh.indices.size(),
          .indices = mesh.indices.data()};
}

void c::add_buffers(const AnyTile& tile, Items<talus_tile_buffers>& items) {
  talus_tile_buffers item{tile_of(items.memory.keep(tile))};
  if (const auto* found = std::get_if<0>(&tile)) {
    const HeightBuffers& field = **found;
    put(item.first, field.first);
    item.stride = field.stride;
    put(item.changed_first, field.changed_first);
    put(item.changed_size, field.changed_size);
    auto& layers = items.memory.keep(std::vector<const uint8_t*>());
    for (const Grid<uint8_t>& layer : field.splat.layers)
      layers.push_back(layer.empty() ? nullptr : layer.values().data());
    item.splatmaps = layers.data();
    item.splatmap_count = layers.size();
  } else {
    item.surface_index_count = std::get<1>(tile)->surface_indices;
  }
  items.add(item);
}

BufferOptions c::buffer_options(const talus_stream_settings& settings) {
  return {.y_up = settings.y_up != 0,
          .normals = settings.no_normal_maps == 0,
          .splat = settings.splatmaps != 0};
}

View c::view_of(const talus_camera& camera) {
  const glm::dvec3 eye = glm::make_vec3(camera.eye);
  const glm::dmat4 matrix = glm::make_mat4(camera.view_projection);
  View view = matrix != glm::dmat4(0) ? View::from_matrix(eye, matrix, camera.viewport[1])
                                      : View::perspective(eye, glm::make_vec3(camera.forward),
                                                          glm::make_vec3(camera.up), camera.fov_y,
                                                          glm::make_vec2(camera.viewport));
  view.far_distance = or_default(camera.far_distance, view.far_distance);
  view.lod_factor = or_default(camera.lod_factor, view.lod_factor);
  view.pixel_error = or_default(camera.pixel_error, view.pixel_error);
  return view;
}

talus_status talus_terrain_read_tile(talus_terrain terrain, talus_tile_key key,
                                     const talus_stream_settings* settings, size_t item_size,
                                     talus_list* list) {
  return list_items<talus_tile_buffers>(item_size, list, [&](auto& items) {
    const auto open = terrain_of(terrain);
    const BufferOptions options = buffer_options(options_of(settings));
    if (open->surface() == Layer::mesh) {
      add_buffers(
          std::make_shared<const MeshBuffers>(read_mesh_buffers(*open, key_of(key), options)),
          items);
    } else {
      add_buffers(
          std::make_shared<const HeightBuffers>(read_height_buffers(*open, key_of(key), options)),
          items);
    }
  });
}

talus_status talus_terrain_select_tiles(talus_terrain terrain, const talus_camera* camera,
                                        talus_list* list) {
  return list_values(list, [&](ListMemory& /*memory*/) {
    std::vector<TileKey> keys;
    select_mesh_tiles(*terrain_of(terrain), view_of(take(camera, "the camera")), keys);
    std::vector<talus_tile_key> packed;
    pack_keys(keys, packed);
    return packed;
  });
}

talus_status talus_patch_indices(int32_t patch_quads, int32_t coarser_edges, talus_list* list) {
  return list_values(list, [&](ListMemory& /*memory*/) {
    if ((coarser_edges & ~(west_edge | south_edge | east_edge | north_edge)) != 0)
      throw Misuse("coarser_edges has only the bits 0 to 3");
    return patch_indices(patch_quads, static_cast<uint8_t>(coarser_edges));
  });
}
