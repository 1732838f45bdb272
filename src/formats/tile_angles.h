#pragma once

#include <array>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>

#include "formats/mesh_tile.h"

namespace talus {

/// The cosine and sine of the longitude, or latitude, at each of a tile's 15-bit coordinates. Three
/// small tables and the angle-sum rule take the place of a call to sin and cos for every vertex.
class TileAngles {
 public:
  TileAngles(double first_degrees, double last_degrees) {
    const double first = glm::radians(first_degrees);
    const double step = glm::radians(last_degrees - first_degrees) / tile_span;
    for (size_t i = 0; i < table_size; ++i) {
      const auto digit = static_cast<double>(i);
      coarse_[i] = unit(first + step * digit * table_size * table_size);
      middle_[i] = unit(step * digit * table_size);
      fine_[i] = unit(step * digit);
    }
  }

  /// x is the cosine and y the sine.
  [[nodiscard]] glm::dvec2 operator[](size_t coordinate) const {
    return turned(turned(coarse_[coordinate / (table_size * table_size)],
                         middle_[coordinate / table_size % table_size]),
                  fine_[coordinate % table_size]);
  }

 private:
  static constexpr size_t table_size = 32;

  static glm::dvec2 unit(double angle) { return {std::cos(angle), std::sin(angle)}; }
  static glm::dvec2 turned(glm::dvec2 a, glm::dvec2 b) {
    return {a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y};
  }

  std::array<glm::dvec2, table_size> coarse_{};
  std::array<glm::dvec2, table_size> middle_{};
  std::array<glm::dvec2, table_size> fine_{};
};

}  // namespace talus
