#include "sample/landscape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace talus::landscape {
namespace {

uint32_t scramble(uint32_t x, uint32_t y, uint32_t seed) {
  uint32_t bits = (x * 0x9e3779b1U) ^ (y * 0x85ebca77U) ^ (seed * 0xc2b2ae3dU);
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
  bits = (bits ^ (bits >> 12)) * 0x297a2d39U;
  return bits ^ (bits >> 15);
}

/// The weights of a Catmull-Rom spline's four points, and of their slope.
struct Spline {
  explicit Spline(float t)
      : value{((2 - t) * t - 1) * t / 2, ((3 * t - 5) * t * t + 2) / 2,
              ((4 - 3 * t) * t + 1) * t / 2, (t - 1) * t * t / 2},
        slope{((4 - 3 * t) * t - 1) / 2, (9 * t - 10) * t / 2, ((8 - 9 * t) * t + 1) / 2,
              (3 * t - 2) * t / 2} {}

  std::array<float, 4> value;
  std::array<float, 4> slope;
};

struct Surface {
  float height = 0;
  glm::vec2 gradient{0};
};

Surface interpolate(const Grid<float>& grid, glm::dvec2 position) {
  const int cells = grid.width();
  const glm::dvec2 at = position * static_cast<double>(cells) - 0.5;
  const glm::dvec2 cell = glm::floor(at);
  const Spline across(static_cast<float>(at.x - cell.x));
  const Spline along(static_cast<float>(at.y - cell.y));
  Surface surface;
  for (int j = 0; j < 4; ++j) {
    const int y = std::clamp(static_cast<int>(cell.y) + j - 1, 0, cells - 1);
    float height = 0;
    float slope = 0;
    for (int i = 0; i < 4; ++i) {
      const float point = grid(std::clamp(static_cast<int>(cell.x) + i - 1, 0, cells - 1), y);
      height += across.value[i] * point;
      slope += across.slope[i] * point;
    }
    surface.height += along.value[j] * height;
    surface.gradient += glm::vec2(along.value[j] * slope, along.slope[j] * height);
  }
  surface.gradient *= static_cast<float>(cells / side);
  return surface;
}

}  // namespace

float random_share(uint32_t x, uint32_t y, uint32_t seed) {
  return static_cast<float>(scramble(x, y, seed) >> 8) / (1 << 24);
}

float noise(glm::dvec2 position, uint32_t seed) {
  // Turned, so that the lattice does not line up with the pixels.
  const glm::dvec2 turned(0.8 * position.x + 0.6 * position.y, 0.8 * position.y - 0.6 * position.x);
  const glm::dvec2 shifted = turned + (65536 + 0.37 * seed);
  const glm::uvec2 cell(shifted);
  const glm::vec2 t(shifted - glm::dvec2(cell));
  const auto corner = [&](uint32_t i, uint32_t j) {
    const uint32_t bits = scramble(cell.x + i, cell.y + j, seed);
    const glm::vec2 gradient = glm::vec2(bits & 0xffff, bits >> 16) / 16384.0F - 2.0F;
    return glm::dot(gradient, t - glm::vec2(i, j));
  };
  const glm::vec2 fade = t * t * t * (t * (t * 6.0F - 15.0F) + 10.0F);
  return glm::mix(glm::mix(corner(0, 0), corner(1, 0), fade.x),
                  glm::mix(corner(0, 1), corner(1, 1), fade.x), fade.y);
}

float height_at(const Grid<float>& eroded, glm::dvec2 position, double pixel) {
  // Bending the ground hides the straight lines that a grid leaves in it.
  const glm::dvec2 bend(110 * noise(position * 19.0, 1) + 28 * noise(position * 71.0, 2),
                        110 * noise(position * 19.0, 3) + 28 * noise(position * 71.0, 4));
  const Surface surface = interpolate(eroded, (position - 0.5) * 0.98 + 0.5 + bend / side);

  // Crags where it is steep, and next to nothing on the valley floors.
  const float steepness = std::min(glm::dot(surface.gradient, surface.gradient), 1.0F);
  float detail = 0;
  for (int octave = 0; (160.0 / (1 << octave)) >= 2 * pixel; ++octave) {
    const double wave = 160.0 / (1 << octave);
    const float crease = 0.25F - std::abs(noise(position * (side / wave), 10 + octave));
    detail += crease * (0.004F + 0.09F * steepness) * static_cast<float>(wave);
  }
  return std::max(surface.height + detail, lake_level);
}

}  // namespace talus::landscape
