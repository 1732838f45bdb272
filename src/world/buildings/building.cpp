#include "world/buildings/building.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "geometry/coverage/figure.h"

namespace talus {
namespace {

/// Its vertices may lie on the outline that it is tested against, and its middle outside itself.
glm::dvec2 point_inside(const Ring& ring) {
  const glm::dvec2 ahead = glm::normalize(ring[1] - ring[0]);
  return (ring[0] + ring[1]) / 2.0 + 0.1 * glm::dvec2(-ahead.y, ahead.x);
}

/// The share of the outline that parts stand for. Those that begin high up are only its roofs, and
/// parts of which none reaches the ground would float.
double share_built_on(const BuildingBlock& whole, std::span<const BuildingBlock> parts) {
  constexpr int across = 12;
  if (std::ranges::none_of(parts, [](auto& part) { return part.tags.min_height == 0; })) return 0;
  const Figure outline = Figure::area(whole.footprint.rings);
  std::vector<Figure> standing;
  for (const BuildingBlock& part : parts) {
    if (part.tags.min_height < whole.tags.height.value_or(whole.tags.wall_height) / 2)
      standing.push_back(Figure::area(part.footprint.rings));
  }
  int inside = 0;
  int built_on = 0;
  for (int i = 0; i < across * across; ++i) {
    const glm::ivec2 cell(i % across, i / across);
    const glm::dvec2 point =
        outline.box().low + outline.box().size() * (glm::dvec2(cell) + 0.5) / double{across};
    if (!outline.encloses(point)) continue;
    ++inside;
    built_on +=
        std::ranges::any_of(standing, [&](const Figure& part) { return part.encloses(point); }) ? 1
                                                                                                : 0;
  }
  return inside == 0 ? 0 : 1.0 * built_on / inside;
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
    if (share_built_on(outlines[i], buildings[i].blocks) < whole_share)
      buildings[i].blocks.push_back(std::move(outlines[i]));
  }
  return buildings;
}

}  // namespace talus
