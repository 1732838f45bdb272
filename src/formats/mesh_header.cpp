#include <algorithm>
#include <cmath>

#include "core/globe.h"
#include "core/rounding.h"
#include "formats/mesh_tile.h"
#include "formats/tile_angles.h"

namespace talus {
namespace {

std::vector<glm::dvec3> ecef_positions(const MeshTile& tile, const Box2& box) {
  constexpr double flattening = (globe::polar_radius * globe::polar_radius) /
                                (globe::equatorial_radius * globe::equatorial_radius);
  const TileAngles longitudes(box.low.x, box.high.x);
  const TileAngles latitudes(box.low.y, box.high.y);
  const double height_step = (double{tile.highest} - tile.lowest) / tile_span;
  std::vector<glm::dvec3> positions(tile.vertex_count());
  for (size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec2 lat = latitudes[tile.v[i]];
    const double height = tile.lowest + height_step * tile.h[i];
    const double radius =
        globe::equatorial_radius / std::sqrt(1 - (1 - flattening) * lat.y * lat.y);
    positions[i] = {longitudes[tile.u[i]] * ((radius + height) * lat.x),
                    (radius * flattening + height) * lat.y};
  }
  return positions;
}

void set_bounding_sphere(MeshTile& tile, const std::vector<glm::dvec3>& positions) {
  if (positions.empty()) return;
  Box3 bounds;
  for (const glm::dvec3& position : positions) bounds.add(position);
  tile.sphere_centre = bounds.centre();
  double farthest = 0;
  for (const glm::dvec3& position : positions) {
    const glm::dvec3 offset = position - tile.sphere_centre;
    farthest = std::max(farthest, glm::dot(offset, offset));
  }
  tile.sphere_radius = std::sqrt(farthest);
}

/// The nearest point above `centre` that sinks below the horizon only when every position has. It
/// lies in the space where the ellipsoid is the unit sphere.
glm::dvec3 horizon_point(const glm::dvec3& centre, const std::vector<glm::dvec3>& positions) {
  const glm::dvec3 scale =
      1.0 / glm::dvec3(globe::equatorial_radius, globe::equatorial_radius, globe::polar_radius);
  const glm::dvec3 direction = glm::normalize(centre * scale);
  // A tile as wide as a hemisphere has no such point. One this far out is never culled.
  constexpr double least_cosine = 1e-6;
  double cosine = 1;
  for (const glm::dvec3& position : positions) {
    const glm::dvec3 scaled = position * scale;
    const double squared = glm::dot(scaled, scaled);
    const double lifted = std::max(squared, 1.0);
    // The cosine of the angle from `direction`, plus the angle to this position's own horizon.
    const glm::dvec3 across = glm::cross(scaled, direction);
    const double sum =
        glm::dot(scaled, direction) - std::sqrt(glm::dot(across, across) * (lifted - 1));
    cosine = std::min(cosine, sum / std::sqrt(squared * lifted));
  }
  return direction / std::max(cosine, least_cosine);
}

}  // namespace

void set_globe_header(MeshTile& tile, const Box2& box) {
  const std::vector<glm::dvec3> positions = ecef_positions(tile, box);
  tile.centre = globe::to_ecef(Geodetic({box.centre(), (double{tile.lowest} + tile.highest) / 2}));
  set_bounding_sphere(tile, positions);
  tile.horizon_point = horizon_point(tile.sphere_centre, positions);
}

void set_from_lattice(MeshTile& tile) {
  if (!tile.lattice) return;
  const Lattice& lattice = *tile.lattice;
  const std::array axes{&tile.u, &tile.v, &tile.h};
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = tile_span / std::max<double>(lattice.size[axis], 1);
    std::vector<uint16_t>& codes = *axes[axis];
    codes.resize(lattice.offsets.size());
    for (size_t i = 0; i < codes.size(); ++i) {
      codes[i] = static_cast<uint16_t>(nearest_int(lattice.offsets[i][axis] * scale));
    }
  }
  const glm::dvec3 low = glm::dvec3(lattice.origin) / lattice.steps_per_metre;
  const glm::dvec3 high =
      glm::dvec3(lattice.origin + glm::i64vec3(lattice.size)) / lattice.steps_per_metre;
  tile.lowest = float_below(low.z);
  tile.highest = float_above(high.z);
  tile.centre = tile.sphere_centre = (low + high) / 2.0;
  set_bounding_sphere(tile, vertex_positions(tile, {}));
}

}  // namespace talus
