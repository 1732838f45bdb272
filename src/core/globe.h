#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <numbers>

#include "core/coordinates.h"
#include "talus/core/tile_key.h"

/// The globe frame: the WGS 84 ellipsoid, and the tiles that cover it.
namespace talus::globe {

inline constexpr double equatorial_radius = 6378137.0;
inline constexpr double polar_radius = 6356752.314245179;
inline constexpr double metres_per_degree = equatorial_radius * std::numbers::pi / 180;

/// Tile 0/0/0, the western hemisphere; 0/1/0 lies east of it.
[[nodiscard]] inline Box2 root() { return {{-180, -90}, {0, 90}}; }

/// The error in metres that Cesium clients assume for tiles of `level`.
[[nodiscard]] constexpr double level_error(int level) {
  return 2 * std::numbers::pi * equatorial_radius * 0.25 / (65 * 2) /
         static_cast<double>(int64_t{1} << level);
}

[[nodiscard]] Ecef to_ecef(const Geodetic& position);
[[nodiscard]] Geodetic from_ecef(const Ecef& ecef);

/// Metres in a straight line between two places on the ellipsoid.
[[nodiscard]] double chord(const LonLat& from, const LonLat& to);

/// The directions east, north and up at a place, as columns in ECEF.
[[nodiscard]] glm::dmat3 east_north_up(const LonLat& lon_lat);

/// Metres on the ellipsoid for each degree of longitude and of latitude.
[[nodiscard]] glm::dvec2 degree_size(double latitude);

}  // namespace talus::globe
