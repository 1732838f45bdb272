#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <vector>

#include "boundary.h"

using namespace talus;
using namespace talus::c;

namespace {

talus_terrain placed_handle(const Terrain& terrain, const talus_terrain_options& options) {
  Placement placement{glm::make_vec3(options.offset)};
  for (int axis = 0; axis < 3; ++axis) placement.scale[axis] = or_default(options.scale[axis], 1.0);
  return {terrains().add(std::make_shared<const Terrain>(terrain.placed(placement)))};
}

}  // namespace

talus_status talus_terrain_open(const char* path, const talus_terrain_options* options,
                                talus_terrain* terrain) {
  return guarded([&] {
    talus_terrain& result = required(terrain, "terrain") = {};
    const talus_terrain_options given = options_of(options);
    if (given.surface < TALUS_SURFACE_ANY || given.surface > TALUS_SURFACE_MESH)
      throw Misuse("there is no such surface");
    TerrainOptions chosen;
    chosen.cache_bytes = or_default(given.cache_bytes, chosen.cache_bytes);
    if (given.surface != TALUS_SURFACE_ANY)
      chosen.surface = given.surface == TALUS_SURFACE_MESH ? Layer::mesh : Layer::height;
    result = placed_handle(Terrain::open(path_of(path), chosen), given);
  });
}

talus_status talus_terrain_from_heights(const float* heights, size_t count, int32_t columns,
                                        int32_t rows, double spacing,
                                        const talus_terrain_options* options,
                                        talus_terrain* terrain) {
  return guarded([&] {
    talus_terrain& result = required(terrain, "terrain") = {};
    if (columns < 2 || rows < 2) throw Misuse("a heightfield needs at least 2 columns and 2 rows");
    const size_t needed = static_cast<size_t>(columns) * static_cast<size_t>(rows);
    if (count < needed)
      throw Misuse("there are fewer heights than columns x rows", TALUS_SHORT_BUFFER);
    result = placed_handle(Terrain::from_heights(array_of(heights, needed, "heights"),
                                                 {columns, rows}, glm::dvec2(spacing)),
                           options_of(options));
  });
}

talus_status talus_terrain_close(talus_terrain terrain) {
  return guarded([&] { terrains().remove(terrain.id); });
}

talus_status talus_terrain_describe(talus_terrain terrain, talus_terrain_info* info) {
  return guarded([&] {
    const auto open = terrains().get(terrain.id);
    const auto [low, high] = open->bounds();
    give(info,
         {0,
          open->table().frame == Frame::globe,
          open->surface() == Layer::mesh ? TALUS_SURFACE_MESH : TALUS_SURFACE_HEIGHT,
          {low.x, low.y, low.z},
          {high.x, high.y, high.z},
          open->materials().size(),
          open->table().crs.c_str()},
         "info");
  });
}

talus_status talus_terrain_material(talus_terrain terrain, int32_t material, const char** name) {
  return guarded([&] {
    const auto open = terrains().get(terrain.id);
    if (material < 0 || material >= std::ssize(open->materials()))
      throw Misuse("there is no such material");
    required(name, "name") = open->materials()[material].name.c_str();
  });
}

talus_status talus_terrain_heights(talus_terrain terrain, const double* points, size_t count,
                                   double* heights, size_t capacity) {
  return guarded([&] {
    terrains()
        .get(terrain.id)
        ->heights(points_of(points, count), room_for(count, heights, capacity));
  });
}

talus_status talus_terrain_grounds(talus_terrain terrain, const double* points, size_t count,
                                   talus_ground* grounds, size_t capacity) {
  return guarded([&] {
    const std::span<talus_ground> answers = room_for(count, grounds, capacity);
    std::vector<std::optional<GroundPoint>> found(count);
    terrains().get(terrain.id)->grounds(points_of(points, count), found);
    for (size_t i = 0; i < count; ++i) {
      const auto [height, smooth, sharp, material] = found[i].value_or(GroundPoint{std::nan("")});
      answers[i] = {height, {smooth.x, smooth.y, smooth.z}, {sharp.x, sharp.y, sharp.z}, material};
    }
  });
}

talus_status talus_terrain_ray_casts(talus_terrain terrain, const talus_ray* rays, size_t count,
                                     double* distances, size_t capacity) {
  return guarded([&] {
    const auto open = terrains().get(terrain.id);
    auto answer = room_for(count, distances, capacity).begin();
    for (const talus_ray& ray : array_of(rays, count, "rays")) {
      const std::optional<RayHit> hit =
          open->ray_cast({glm::make_vec3(ray.origin), glm::make_vec3(ray.direction),
                          or_default(ray.reach, Ray().reach)});
      *answer++ = hit ? hit->distance : std::nan("");
    }
  });
}
