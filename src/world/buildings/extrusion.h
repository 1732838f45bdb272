#pragma once

#include "world/buildings/building.h"
#include "world/solids/facet.h"

namespace talus {

/// The heights of the ground at a building.
struct BuildingSite {
  /// That of its ground floor, from which its tags count.
  double level = 0;
  /// The lowest and highest ground under its outline.
  double lowest = 0;
  double highest = 0;
};

struct Extrusion {
  /// Their u is metres along, and v is storeys over the ground floor.
  std::vector<Facet> walls;
  /// The roof, and the underside of a block that does not stand on the ground.
  std::vector<Facet> roofs;
  bool is_pitched = false;
};

/// Its walls reach under the lowest ground, and its eaves stay a storey over the highest.
[[nodiscard]] Extrusion extrude(const BuildingBlock& block, const BuildingSite& site,
                                double storey_height);

}  // namespace talus
