#include "geometry/bare_earth/local_plane.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace talus::bare_earth {

LocalPlane fit_plane(const Neighbours& neighbours, LevelBand level) {
  const std::span<const glm::vec3> offsets = neighbours.offsets();
  std::array<float, Neighbours::capacity> weights;
  float total = 0;
  float distances = 0;
  glm::vec3 mean(0);
  for (size_t i = 0; i < offsets.size(); ++i) {
    const float distance = glm::length(glm::vec2(offsets[i]));
    // The limits keep the sixth power among the ordinary floats, which are far faster.
    const float step =
        std::clamp(std::abs(offsets[i].z) / (level.height + level.slope * distance), 0.01F, 30.0F);
    const float cube = step * step * step;
    weights[i] = 1 / ((1 + distance * distance) * (1 + cube * cube));
    total += weights[i];
    distances += weights[i] * distance;
    mean += weights[i] * offsets[i];
  }
  const float share = 1 / total;
  mean *= share;

  glm::vec3 with_x(0);
  glm::vec3 with_y(0);
  float zz = 0;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const glm::vec3 from_mean = offsets[i] - mean;
    const glm::vec3 weighted = weights[i] * share * from_mean;
    with_x += weighted.x * from_mean;
    with_y += weighted.y * from_mean;
    zz += weighted.z * from_mean.z;
  }
  constexpr float damping = 0.03F;
  const float xx = with_x.x + damping;
  const float yy = with_y.y + damping;
  const float xy = with_x.y;
  const glm::vec2 rises(with_x.z, with_y.z);
  const glm::vec2 gradient =
      glm::vec2(yy * rises.x - xy * rises.y, xx * rises.y - xy * rises.x) / (xx * yy - xy * xy);
  const float unexplained = zz - glm::dot(gradient, rises + damping * gradient);
  return {mean.z - glm::dot(gradient, glm::vec2(mean)), gradient,
          std::sqrt(std::max(unexplained, 0.0F)), distances * share};
}

}  // namespace talus::bare_earth
