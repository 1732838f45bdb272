#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

/// Positions on the globe, each kind with a type of its own. Any of them can be read as a plain
/// vector, but a plain vector, which may hold a terrain's metres, must be labelled to become one.
namespace talus {

struct Ecef;

/// Degrees of longitude (x) and latitude (y) on WGS 84.
struct LonLat : glm::dvec2 {
  constexpr explicit LonLat(const glm::dvec2& degrees) : glm::dvec2(degrees) {}
  explicit LonLat(const Ecef&) = delete;
};

/// Degrees of longitude (x) and latitude (y), and metres above the WGS 84 ellipsoid (z).
struct Geodetic : glm::dvec3 {
  constexpr explicit Geodetic(const glm::dvec3& position) : glm::dvec3(position) {}
  constexpr Geodetic(const LonLat& place, double height) : glm::dvec3(place.x, place.y, height) {}
  explicit Geodetic(const Ecef&) = delete;
};

/// Metres from the Earth's centre, on axes that turn with it: Earth-centred, Earth-fixed.
struct Ecef : glm::dvec3 {
  constexpr explicit Ecef(const glm::dvec3& metres) : glm::dvec3(metres) {}
  explicit Ecef(const Geodetic&) = delete;
};

/// Labels vectors whose x and y are known to be longitude and latitude.
template <class Vectors>
[[nodiscard]] std::vector<LonLat> as_lon_lat(const Vectors& degrees) {
  std::vector<LonLat> places;
  places.reserve(degrees.size());
  for (const auto& vector : degrees) places.emplace_back(glm::dvec2(vector));
  return places;
}

}  // namespace talus
