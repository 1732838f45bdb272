#include "geometry/rim_field.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/bitfield.hpp>

namespace talus {
namespace {

constexpr uint32_t most_undivided = 4;
/// In a group's radii: beyond the first it counts as one point, and within the second by its parts.
constexpr double far_from_group = 6;
constexpr double near_to_group = 3;

/// Groups follow the pixels' own quadtree, so that points out of reach change nothing.
uint64_t place_on_curve(const RimPoint& point) {
  return glm::bitfieldInterleave(point.pixel.x, point.pixel.y);
}

double squared_distance(const glm::dvec3& a, const glm::dvec3& b) { return glm::dot(a - b, a - b); }

}  // namespace

struct RimField::Sums {
  double per_squared_reach = 0;
  double weight = 0;
  double nearness = 0;
  double height = 0;
  double lift = 0;

  void add(double squared, double count, float own_height, float own_lift) {
    const double inverse = 1 / (squared + 1e-12);
    const double tapered = std::max(inverse - per_squared_reach, 0.0);
    const double own = count * tapered * tapered;
    weight += own;
    nearness += own * inverse;
    height += own * own_height;
    lift += own * own_lift;
  }
};

RimField::RimField(std::vector<RimPoint> points, double reach)
    : points_(std::move(points)), reach_(reach) {
  std::ranges::sort(points_, {}, place_on_curve);
  const auto repeats = std::ranges::unique(points_, {}, place_on_curve);
  points_.erase(repeats.begin(), repeats.end());
  if (points_.empty()) return;
  groups_.push_back({.count = static_cast<uint32_t>(points_.size())});
  for (uint32_t group = 0; group < groups_.size(); ++group) divide(group);
}

void RimField::divide(uint32_t group) {
  Group& own = groups_[group];
  const std::span<const RimPoint> points = std::span(points_).subspan(own.first, own.count);
  glm::dvec2 values(0);
  for (const RimPoint& point : points) {
    own.centre += point.position / static_cast<double>(own.count);
    values += glm::dvec2(point.height, point.lift) / static_cast<double>(own.count);
  }
  own.height = static_cast<float>(values.x);
  own.lift = static_cast<float>(values.y);
  for (const RimPoint& point : points)
    own.radius = std::max(own.radius, squared_distance(point.position, own.centre));
  own.radius = std::sqrt(own.radius);
  if (own.count <= most_undivided) return;

  const uint64_t bit =
      std::bit_floor(place_on_curve(points.front()) ^ place_on_curve(points.back()));
  const auto is_before = [bit](const RimPoint& point) {
    return (place_on_curve(point) & bit) == 0;
  };
  const auto before =
      static_cast<uint32_t>(std::ranges::partition_point(points, is_before) - points.begin());
  own.halves = static_cast<uint32_t>(groups_.size());
  const Group first{.first = own.first, .count = before};
  const Group second{.first = own.first + before, .count = own.count - before};
  groups_.insert(groups_.end(), {first, second});
}

void RimField::add(const Group& group, const glm::dvec3& position, double share, Sums& sums) const {
  const double squared = squared_distance(position, group.centre);
  if (squared >= (reach_ + group.radius) * (reach_ + group.radius)) return;
  const double far = far_from_group * far_from_group * group.radius * group.radius;
  const double near = near_to_group * near_to_group * group.radius * group.radius;
  if (squared >= far) return sums.add(squared, share * group.count, group.height, group.lift);
  if (squared > near) {
    const double whole = share * glm::smoothstep(near, far, squared);
    sums.add(squared, whole * group.count, group.height, group.lift);
    share -= whole;
  }
  if (group.halves != 0) {
    add(groups_[group.halves], position, share, sums);
    add(groups_[group.halves + 1], position, share, sums);
    return;
  }
  for (const RimPoint& point : std::span(points_).subspan(group.first, group.count))
    sums.add(squared_distance(position, point.position), share, point.height, point.lift);
}

std::optional<RimView> RimField::at(const glm::dvec3& position) const {
  Sums sums{.per_squared_reach = 1 / (reach_ * reach_)};
  if (!groups_.empty()) add(groups_.front(), position, 1, sums);
  if (!(sums.nearness > 0)) return std::nullopt;
  // The factor makes the distance exact beside a long, straight rim.
  return RimView{std::sqrt(0.75 * sums.weight / sums.nearness), sums.height / sums.weight,
                 sums.lift / sums.weight};
}

}  // namespace talus
