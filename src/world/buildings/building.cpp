#include "world/buildings/building.h"

#include <glm/geometric.hpp>

#include "geometry/coverage/figure.h"

namespace talus {
namespace {

/// Its vertices may lie on the outline that it is tested against, and its middle outside itself.
glm::dvec2 point_inside(const Ring& ring) {
  const glm::dvec2 ahead = glm::normalize(ring[1] - ring[0]);
  return (ring[0] + ring[1]) / 2.0 + 0.1 * glm::dvec2(-ahead.y, ahead.x);
}

}  // namespace

std::vector<Building> assemble_buildings(std::vector<BuildingBlock> outlines,
                                         std::vector<BuildingBlock> parts) {
  // Parts that cover less of their outline are only its towers and porches.
  constexpr double whole_share = 0.7;
  std::vector<Building> buildings;
  std::vector<Box2> boxes;
  for (const BuildingBlock& outline : outlines) {
    buildings.push_back({outline.footprint, {}, {}});
    boxes.emplace_back();
    for (const glm::dvec2 point : outline.footprint.rings[0]) boxes.back().add(point);
  }
  const BoxIndex index(parts.empty() ? std::span<const Box2>() : boxes);
  for (BuildingBlock& part : parts) {
    const glm::dvec2 point = point_inside(part.footprint.rings[0]);
    std::vector<uint32_t> around = index.touching({point, point});
    std::erase_if(around, [&](uint32_t i) {
      return !Figure::area(outlines[i].footprint.rings).encloses(point);
    });
    if (around.empty()) buildings.push_back({part.footprint, {}, {}});
    if (!around.empty() && part.tags.is_guess) {
      part.tags.height = outlines[around[0]].tags.height;
      part.tags.wall_height = outlines[around[0]].tags.wall_height;
    }
    (around.empty() ? buildings.back() : buildings[around[0]]).blocks.push_back(std::move(part));
  }
  for (size_t i = 0; i < outlines.size(); ++i) {
    double covered = 0;
    for (const BuildingBlock& part : buildings[i].blocks)
      covered += signed_area(part.footprint.rings[0]);
    if (covered < whole_share * signed_area(outlines[i].footprint.rings[0]))
      buildings[i].blocks.push_back(std::move(outlines[i]));
  }
  return buildings;
}

}  // namespace talus
