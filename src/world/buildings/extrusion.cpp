#include "world/buildings/extrusion.h"

#include <algorithm>

#include "geometry/polygon/triangulate.h"
#include "world/buildings/roofs.h"

namespace talus {
namespace {

/// Metres of wall under the lowest ground, for the coarser levels that it may be drawn on.
constexpr double foundation_depth = 1;

HalfSpace under_plane(const RoofPlane& plane, double eaves) {
  return {{plane.point, eaves + plane.height}, {-plane.slope, 1}};
}

void add_walls(const Polygon& footprint, const Roof& roof, glm::dvec2 foot_and_eaves,
               const BuildingSite& site, double storey_height, std::vector<Facet>& walls) {
  const double foot = foot_and_eaves.x;
  const double top = foot_and_eaves.y + roof.height;
  for (const Ring& ring : footprint.rings) {
    for (size_t i = 0; i < ring.size(); ++i) {
      const glm::dvec2 a = ring[i];
      const glm::dvec2 b = ring[(i + 1) % ring.size()];
      const auto corner = [&](glm::dvec2 place, double height) {
        return FacetCorner{{place, height},
                           {glm::distance(a, place), (height - site.level) / storey_height}};
      };
      Facet wall{corner(a, foot), corner(b, foot), corner(b, top), corner(a, top)};
      for (const RoofPlane& plane : roof.planes)
        wall = part_inside(std::move(wall), under_plane(plane, foot_and_eaves.y));
      walls.push_back(std::move(wall));
    }
  }
}

void add_roof(Corners3 triangle, const Roof& roof, double eaves, std::vector<Facet>& roofs) {
  for (const RoofPlane& plane : roof.planes) {
    for (glm::dvec3& corner : triangle) corner.z = eaves + plane.at(corner);
    Facet facet = facet_in_plan(triangle);
    for (const RoofPlane& other : roof.planes) {
      if (&other != &plane) facet = part_inside(std::move(facet), under_plane(other, eaves));
    }
    if (!facet.empty()) roofs.push_back(std::move(facet));
  }
}

}  // namespace

Extrusion extrude(const BuildingBlock& block, const BuildingSite& site, double storey_height) {
  const BuildingTags& tags = block.tags;
  const Roof roof = roof_for(block, tags.height ? *tags.height - tags.min_height : INFINITY);
  const double walls = tags.height ? std::max(*tags.height - roof.height, 0.0) : tags.wall_height;
  const bool stands = tags.min_height == 0;
  const double eaves = std::max(site.level + std::max(walls, tags.min_height),
                                site.highest + std::min(walls, storey_height));
  const double foot = stands ? site.lowest - foundation_depth : site.level + tags.min_height;

  Extrusion result{.is_pitched = roof.height > 0};
  add_walls(block.footprint, roof, {foot, eaves}, site, storey_height, result.walls);
  const Triangulation flat = triangulate({&block.footprint, 1});
  for (size_t i = 0; i < flat.indices.size(); i += 3) {
    const auto corner = [&](size_t k) {
      return glm::dvec3(flat.vertices[flat.indices[i + k]], foot);
    };
    add_roof({corner(0), corner(1), corner(2)}, roof, eaves, result.roofs);
    if (!stands) result.roofs.push_back(facet_in_plan(std::array{corner(2), corner(1), corner(0)}));
  }
  return result;
}

}  // namespace talus
