#pragma once

#include <cmath>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

namespace talus {

/// A direction in two bytes, folded about z. Decoding is within 0.96 degrees.
struct OctNormal {
  uint8_t x = 128;
  uint8_t y = 128;

  bool operator==(const OctNormal&) const = default;
};

namespace detail {

[[nodiscard]] inline double oct_fold(double own, double other) {
  return (1 - std::abs(other)) * (own < 0 ? -1 : 1);
}

}  // namespace detail

/// `direction` need not have unit length, but must not be zero.
[[nodiscard]] inline OctNormal encode_normal(const glm::dvec3& direction) {
  const glm::dvec3 p =
      direction / (std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z));
  const auto to_byte = [](double value) { return static_cast<uint8_t>(value * 127.5 + 128); };
  if (p.z >= 0) return {to_byte(p.x), to_byte(p.y)};
  return {to_byte(detail::oct_fold(p.x, p.y)), to_byte(detail::oct_fold(p.y, p.x))};
}

[[nodiscard]] inline glm::dvec3 decode_normal(OctNormal normal) {
  const double x = normal.x / 127.5 - 1;
  const double y = normal.y / 127.5 - 1;
  const double z = 1 - std::abs(x) - std::abs(y);
  return glm::normalize(z >= 0 ? glm::dvec3(x, y, z)
                               : glm::dvec3(detail::oct_fold(x, y), detail::oct_fold(y, x), z));
}

}  // namespace talus
