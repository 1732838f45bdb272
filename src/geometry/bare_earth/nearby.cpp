#include "geometry/bare_earth/nearby.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <vector>

namespace talus::bare_earth {
namespace {

int squared_length(glm::ivec2 step) { return step.x * step.x + step.y * step.y; }

}  // namespace

std::span<const glm::ivec2> steps_within(int radius) {
  static const std::vector<std::vector<glm::ivec2>> by_radius = [] {
    std::vector<std::vector<glm::ivec2>> lists(search_radius + 1);
    for (int y = -search_radius; y <= search_radius; ++y) {
      for (int x = -search_radius; x <= search_radius; ++x) {
        if (x != 0 || y != 0) lists.back().emplace_back(x, y);
      }
    }
    std::ranges::stable_sort(lists.back(), {}, squared_length);
    for (int each = 0; each <= search_radius; ++each) {
      const auto end = std::ranges::upper_bound(lists.back(), each * each, {}, squared_length);
      lists[each] = std::vector(lists.back().begin(), end);
    }
    return lists;
  }();
  return by_radius[radius];
}

std::span<glm::vec3> nearest_marked(const LowPoints& points, const Marks& marks, glm::ivec2 square,
                                    int radius, std::span<glm::vec3> found) {
  const LowPoint* centre = &points(square.x, square.y);
  const uint8_t* mark = &marks(square.x, square.y);
  const glm::vec3 origin = centre->position();
  const int width = points.width();
  size_t count = 0;
  for (const glm::ivec2 step : steps_within(radius)) {
    const int index = step.y * width + step.x;
    if (mark[index] == 0) continue;
    found[count] = centre[index].position() - origin + glm::vec3(step, 0);
    if (++count == found.size()) break;
  }
  return found.first(count);
}

float LocalPlane::slope() const { return glm::length(gradient); }

LocalPlane fit_plane(std::span<const glm::vec3> offsets, std::span<const float> weights) {
  float total = 0;
  glm::vec3 mean(0);
  for (size_t i = 0; i < offsets.size(); ++i) {
    total += weights[i];
    mean += weights[i] * offsets[i];
  }
  mean /= total;
  glm::vec3 with_x(0);
  glm::vec3 with_y(0);
  float zz = 0;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const glm::vec3 from_mean = offsets[i] - mean;
    with_x += weights[i] * from_mean.x * from_mean;
    with_y += weights[i] * from_mean.y * from_mean;
    zz += weights[i] * from_mean.z * from_mean.z;
  }
  const float damping = 0.02F * total;
  const float xx = with_x.x + damping;
  const float yy = with_y.y + damping;
  const float xy = with_x.y;
  const glm::vec2 gradient =
      glm::vec2(yy * with_x.z - xy * with_y.z, xx * with_y.z - xy * with_x.z) / (xx * yy - xy * xy);
  const float unexplained =
      zz - gradient.x * with_x.z - gradient.y * with_y.z - damping * glm::dot(gradient, gradient);
  return {mean.z - glm::dot(gradient, glm::vec2(mean)), gradient,
          std::sqrt(std::max(unexplained, 0.0F) / total)};
}

}  // namespace talus::bare_earth
