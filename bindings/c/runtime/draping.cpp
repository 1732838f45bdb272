// Lines and areas on the ground.
#include "talus/runtime/draping.h"

#include "lists.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

namespace {

void add_draped(DrapedSurface surface, Items<talus_draped>& items) {
  if (surface.positions.empty()) return;
  const auto& [positions, indices] = items.memory.keep(std::move(surface));
  items.add(
      {first_of<double>(positions), positions.size(), first_of<uint32_t>(indices), indices.size()});
}

}  // namespace

talus_status talus_terrain_drape_line(talus_terrain terrain, const double* points, size_t count,
                                      double tolerance, size_t item_size, talus_list* list) {
  return list_items<talus_draped>(item_size, list, [&](auto& items) {
    const auto open = terrain_of(terrain);
    const auto path = points_of(points, count);
    auto lines = tolerance == 0 ? drape_line(*open, path) : drape_line(*open, path, tolerance);
    for (std::vector<glm::dvec3>& line : lines) add_draped({std::move(line)}, items);
  });
}

talus_status talus_terrain_drape_ribbon(talus_terrain terrain, const double* points, size_t count,
                                        double width, size_t item_size, talus_list* list) {
  return list_items<talus_draped>(item_size, list, [&](auto& items) {
    std::vector<glm::dvec3> line;
    for (const glm::dvec2 point : points_of(points, count)) line.emplace_back(point, 0);
    add_draped(drape_ribbon(*terrain_of(terrain), line, width), items);
  });
}

talus_status talus_terrain_drape_triangles(talus_terrain terrain, const double* points,
                                           size_t count, size_t item_size, talus_list* list) {
  return list_items<talus_draped>(item_size, list, [&](auto& items) {
    if (count % 3 != 0) throw Misuse("triangles need three points each");
    add_draped(drape_triangles(*terrain_of(terrain), points_of(points, count)), items);
  });
}
