#include "runtime/drape/ground_scale.h"

#include <cmath>

#include "core/fail.h"
#include "core/globe.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {

glm::dvec2 metres_per_unit(const Terrain& terrain, glm::dvec2 point) {
  if (terrain.table().frame == Frame::local) return {1, 1};
  return glm::max(globe::degree_size(point.y), 1.0);
}

double triangle_width(const Terrain& terrain, glm::dvec2 point) {
  const detail::TerrainData& data = terrain.data();
  const Placement& placement = terrain.placement();
  if (data.heightfield) {
    const glm::dvec2 quad = data.heightfield->tiles().layout.spacing * glm::dvec2(placement.scale);
    return std::max(quad.x, quad.y);
  }
  const TileTree& tree = data.mesh->tree();
  const glm::dvec2 own = data.mesh->wrapped(placement.to_own({point, 0}));
  const int node = tree.deepest_node(own);
  const TileEntry entry =
      node == TileTree::none ? TileEntry{.key = tree.deepest_key(own)} : tree.index()[node];
  return placement.scale.x * tree.box(entry.key).size().x / std::sqrt(entry.count / 2.0 + 16);
}

double rounding_slack(const Terrain& terrain) {
  return terrain.table().frame == Frame::local ? 1e-7 : 1e-12;
}

Box2 ground_bounds(const Terrain& terrain) {
  if (terrain.table().frame == Frame::globe) return {{-540, -90}, {540, 90}};
  const Box2& own = terrain.surface() == Layer::height
                        ? terrain.table().extent
                        : terrain.table().layers.at(Layer::mesh).root;
  return world_area(terrain.placement(), own).grown(rounding_slack(terrain));
}

void check_draped_point(glm::dvec2 point) {
  if (!std::isfinite(point.x + point.y)) {
    fail("cannot drape the point ({}, {}), which is not finite.", point.x, point.y);
  }
}

}  // namespace talus
