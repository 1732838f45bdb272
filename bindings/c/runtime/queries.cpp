// Questions about the finest ground.
#include "open_terrain.h"
#include "sized.h"

using namespace talus;
using namespace talus::c;

namespace {

Ray ray_of(const talus_ray& ray) {
  return {glm::make_vec3(ray.origin), glm::make_vec3(ray.direction),
          or_default(ray.reach, Ray().reach)};
}

talus_hit nearest_hit(std::span<const Terrain> terrains, Ray ray) {
  const glm::dvec3 nowhere(no_answer);
  RayHit nearest{no_answer, nowhere, nowhere, nowhere};
  int32_t which = -1;
  for (int32_t i = 0; i < std::ssize(terrains); ++i) {
    if (const std::optional<RayHit> hit = terrains[i].ray_cast(ray)) {
      nearest = *hit;
      which = i;
      ray.reach = hit->distance;
    }
  }
  talus_hit result{.distance = nearest.distance, .material = nearest.material, .terrain = which};
  put(result.position, nearest.position);
  put(result.ground, nearest.ground);
  put(result.normal, nearest.normal);
  return result;
}

void give_hits(std::span<const Terrain> terrains, const talus_ray* rays, size_t count,
               talus_hit* hits, size_t item_size, size_t capacity) {
  check_item_size(item_size);
  room_for(count, hits, capacity);
  size_t index = 0;
  for (const talus_ray& ray : array_of(rays, count, "rays"))
    give_item(hits, item_size, index++, nearest_hit(terrains, ray_of(ray)));
}

talus_status convert_positions(const double* positions, size_t count, double* answers,
                               size_t capacity, glm::dvec3 (*convert)(const glm::dvec3&)) {
  return guarded([&] {
    std::ranges::transform(
        positions_of(positions, count, "positions"),
        room_for(count, reinterpret_cast<glm::dvec3*>(answers), capacity).begin(), convert);
  });
}

}  // namespace

talus_status talus_to_ecef(const double* positions, size_t count, double* answers,
                           size_t capacity) {
  return convert_positions(positions, count, answers, capacity, to_ecef);
}

talus_status talus_from_ecef(const double* positions, size_t count, double* answers,
                             size_t capacity) {
  return convert_positions(positions, count, answers, capacity, from_ecef);
}

talus_status talus_terrain_heights(talus_terrain terrain, const double* points, size_t count,
                                   double* heights, size_t capacity) {
  return guarded([&] {
    terrain_of(terrain)->heights(points_of(points, count), room_for(count, heights, capacity));
  });
}

talus_status talus_terrain_bilinear_heights(talus_terrain terrain, const double* points,
                                            size_t count, double* heights, size_t capacity) {
  return guarded([&] {
    terrain_of(terrain)->bilinear_heights(points_of(points, count),
                                          room_for(count, heights, capacity));
  });
}

talus_status talus_terrain_grounds(talus_terrain terrain, const double* points, size_t count,
                                   talus_ground* grounds, size_t capacity) {
  return guarded([&] {
    const std::span<talus_ground> answers = room_for(count, grounds, capacity);
    std::vector<std::optional<GroundPoint>> found(count);
    terrain_of(terrain)->grounds(points_of(points, count), found);
    for (size_t i = 0; i < count; ++i) {
      const auto [height, smooth, sharp, material] = found[i].value_or(GroundPoint{no_answer});
      answers[i] = {height, {smooth.x, smooth.y, smooth.z}, {sharp.x, sharp.y, sharp.z}, material};
    }
  });
}

talus_status talus_terrain_ray_casts(talus_terrain terrain, const talus_ray* rays, size_t count,
                                     double* distances, size_t capacity) {
  return guarded([&] {
    const auto open = terrain_of(terrain);
    auto answer = room_for(count, distances, capacity).begin();
    for (const talus_ray& ray : array_of(rays, count, "rays")) {
      const std::optional<RayHit> hit = open->ray_cast(ray_of(ray));
      *answer++ = hit ? hit->distance : no_answer;
    }
  });
}

talus_status talus_terrain_ray_hits(talus_terrain terrain, const talus_ray* rays, size_t count,
                                    talus_hit* hits, size_t item_size, size_t capacity) {
  return guarded([&] {
    const std::shared_ptr<const Terrain> open = terrain_of(terrain);
    give_hits({open.get(), 1}, rays, count, hits, item_size, capacity);
  });
}

talus_status talus_terrain_lines_of_sight(talus_terrain terrain, const double* from,
                                          const double* to, size_t count, uint8_t* answers,
                                          size_t capacity) {
  return guarded([&] {
    terrain_of(terrain)->lines_of_sight(positions_of(from, count, "from"),
                                        positions_of(to, count, "to"),
                                        room_for(count, answers, capacity));
  });
}

talus_status talus_terrain_height_range(talus_terrain terrain, const talus_area* area,
                                        int32_t coarsest_level, talus_height_range* range) {
  return guarded([&] {
    required(range, "range") = range_of(terrain_of(terrain)->height_range(
        box_of(area), coarsest_level < 0 ? TileKey::max_level : coarsest_level));
  });
}

talus_status talus_terrains_at(const talus_terrain* terrains, size_t terrain_count,
                               const double* points, size_t count, int32_t* answers,
                               size_t capacity) {
  return guarded([&] {
    const std::vector<Terrain> open = terrains_of(terrains, terrain_count);
    auto answer = room_for(count, answers, capacity).begin();
    for (const glm::dvec2 point : points_of(points, count)) {
      const Terrain* top = terrain_at(open, point);
      *answer++ = top == nullptr ? -1 : static_cast<int32_t>(top - open.data());
    }
  });
}

talus_status talus_terrains_ray_hits(const talus_terrain* terrains, size_t terrain_count,
                                     const talus_ray* rays, size_t count, talus_hit* hits,
                                     size_t item_size, size_t capacity) {
  return guarded([&] {
    give_hits(terrains_of(terrains, terrain_count), rays, count, hits, item_size, capacity);
  });
}
