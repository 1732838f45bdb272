#include "core/globe.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace talus::globe {
namespace {

constexpr double eccentricity_squared =
    1 - (polar_radius * polar_radius) / (equatorial_radius * equatorial_radius);

double prime_vertical_radius(double sin_latitude) {
  return equatorial_radius / std::sqrt(1 - eccentricity_squared * sin_latitude * sin_latitude);
}

}  // namespace

Ecef to_ecef(const Geodetic& position) {
  const double lon = glm::radians(position.x);
  const double lat = glm::radians(position.y);
  const double sin_lat = std::sin(lat);
  const double radius = prime_vertical_radius(sin_lat);
  const double from_axis = (radius + position.z) * std::cos(lat);
  return Ecef({from_axis * std::cos(lon), from_axis * std::sin(lon),
               (radius * (1 - eccentricity_squared) + position.z) * sin_lat});
}

Geodetic from_ecef(const Ecef& ecef) {
  const double from_axis = std::hypot(ecef.x, ecef.y);
  double lat = std::atan2(ecef.z, from_axis * (1 - eccentricity_squared));
  // Each round gains a factor of about 1 / eccentricity_squared, which is 150.
  for (int round = 0; round < 6; ++round) {
    const double sin_lat = std::sin(lat);
    lat = std::atan2(ecef.z + eccentricity_squared * prime_vertical_radius(sin_lat) * sin_lat,
                     from_axis);
  }
  const double sin_lat = std::sin(lat);
  const double height = from_axis * std::cos(lat) + ecef.z * sin_lat -
                        equatorial_radius * equatorial_radius / prime_vertical_radius(sin_lat);
  return {LonLat({glm::degrees(std::atan2(ecef.y, ecef.x)), glm::degrees(lat)}), height};
}

double chord(const LonLat& from, const LonLat& to) {
  return glm::length(to_ecef({to, 0}) - to_ecef({from, 0}));
}

glm::dmat3 east_north_up(const LonLat& lon_lat) {
  const double sin_lon = std::sin(glm::radians(lon_lat.x));
  const double cos_lon = std::cos(glm::radians(lon_lat.x));
  const double sin_lat = std::sin(glm::radians(lon_lat.y));
  const double cos_lat = std::cos(glm::radians(lon_lat.y));
  return {glm::dvec3(-sin_lon, cos_lon, 0),
          glm::dvec3(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat),
          glm::dvec3(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)};
}

glm::dvec2 degree_size(double latitude) {
  const double lat = glm::radians(latitude);
  const double radius = prime_vertical_radius(std::sin(lat));
  const double meridian_radius = radius * radius * radius * (1 - eccentricity_squared) /
                                 (equatorial_radius * equatorial_radius);
  return glm::dvec2(radius * std::cos(lat), meridian_radius) * (std::numbers::pi / 180);
}

}  // namespace talus::globe
