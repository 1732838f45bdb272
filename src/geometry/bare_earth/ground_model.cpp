#include "geometry/bare_earth/ground_model.h"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>

#include "core/rounding.h"
#include "geometry/bare_earth/nearby.h"

namespace talus::bare_earth {

GroundModel::GroundModel(const LowPoints& points, const Marks& ground, glm::ivec2 corner,
                         glm::ivec2 low, glm::ivec2 end)
    : corner_(corner + low), facets_(end.x - low.x, end.y - low.y) {
  for (int y = low.y; y < end.y; ++y) {
    for (int x = low.x; x < end.x; ++x) {
      if (points(x, y).present()) facets_(x - low.x, y - low.y) = facet_at(points, ground, {x, y});
    }
  }
}

GroundModel::Facet GroundModel::facet_at(const LowPoints& points, const Marks& ground,
                                         glm::ivec2 square) {
  const LowPoint point = points(square.x, square.y);
  const bool on_ground = ground(square.x, square.y) != 0;
  std::array<glm::vec3, 9> room{};
  std::array<float, 9> weights{};
  const auto offsets =
      nearest_marked(points, ground, square, on_ground ? 8 : 5, std::span(room).first(8));
  if (!on_ground && offsets.size() < 3) return {};
  float crowd = point.count, total = 0;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const float d2 = glm::dot(glm::vec2(offsets[i]), glm::vec2(offsets[i]));
    const float s2 = on_ground ? offsets[i].z * offsets[i].z / (1 + 2 * d2) : 0;
    weights[i] = 1 / ((0.5F + d2) * (1 + s2 * s2 * s2)) + 1e-20F;
  }
  weights[offsets.size()] = 2;
  const LocalPlane plane = fit_plane(std::span(room).first(offsets.size() + on_ground), weights);
  crowd = 0;
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x) {
      const int c = points(square.x + x, square.y + y).count;
      crowd += c;
      total += c > 0;
    }
  const glm::vec3 at = point.position();
  const float base = 0.15F + 0.3F / std::sqrt(crowd / total);
  return {at.z + (on_ground ? 0 : plane.height) - glm::dot(plane.gradient, glm::vec2(at)),
          plane.gradient,
          (base + 0.4F * std::min(plane.slope(), 2.F) + 0.5F * std::min(plane.roughness, 0.5F)) *
              (on_ground ? 1 : 0.8F)};
}

bool GroundModel::Facet::holds(glm::vec3 point) const {
  const float above = point.z - height - gradient.x * point.x - gradient.y * point.y;
  return above <= tolerance && above >= -1.5F * tolerance;
}

bool GroundModel::is_ground(const glm::dvec3& point) const {
  const glm::ivec2 square(floor_int(point.x), floor_int(point.y));
  const glm::vec3 local(point.x - square.x, point.y - square.y, point.z);
  const auto held_by = [&](glm::ivec2 step) {
    const glm::ivec2 at = square - corner_ + step;
    return at.x >= 0 && at.y >= 0 && at.x < facets_.width() && at.y < facets_.height() &&
           facets_(at.x, at.y).holds(local - glm::vec3(step, 0));
  };
  // A square at a cliff's edge has the foot's facet, and the top's is next to it.
  return held_by({0, 0}) ||
         ((held_by({local.x < 0.5F ? -1 : 1, 0}) || held_by({0, local.y < 0.5F ? -1 : 1})));
}

}  // namespace talus::bare_earth
