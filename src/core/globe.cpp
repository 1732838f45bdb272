#include "core/globe.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

namespace talus::globe {
namespace {

constexpr double eccentricity_squared =
    1 - (polar_radius * polar_radius) / (equatorial_radius * equatorial_radius);

double prime_vertical_radius(double sin_latitude) {
  return equatorial_radius / std::sqrt(1 - eccentricity_squared * sin_latitude * sin_latitude);
}

}  // namespace

TileKey tile_at(int level, glm::dvec2 lon_lat) {
  const auto rows = static_cast<double>(int64_t{1} << level);
  const double x = std::floor((lon_lat.x + 180) / 180 * rows);
  const double y = std::floor((lon_lat.y + 90) / 180 * rows);
  return {level, static_cast<int>(x - std::floor(x / (2 * rows)) * 2 * rows),
          static_cast<int>(std::clamp(y, 0.0, rows - 1))};
}

glm::dvec3 to_ecef(const glm::dvec3& position) {
  const double lon = glm::radians(position.x);
  const double lat = glm::radians(position.y);
  const double sin_lat = std::sin(lat);
  const double radius = prime_vertical_radius(sin_lat);
  const double from_axis = (radius + position.z) * std::cos(lat);
  return {from_axis * std::cos(lon), from_axis * std::sin(lon),
          (radius * (1 - eccentricity_squared) + position.z) * sin_lat};
}

glm::dvec3 from_ecef(const glm::dvec3& ecef) {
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
  return {glm::degrees(std::atan2(ecef.y, ecef.x)), glm::degrees(lat), height};
}

glm::dmat3 east_north_up(glm::dvec2 lon_lat) {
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
