#include "geometry/bare_earth/ground_model.h"

#include <algorithm>
#include <cmath>

#include "core/rounding.h"
#include "geometry/bare_earth/local_plane.h"

namespace talus::bare_earth {
namespace {

/// The mean number of points in the squares around one that have any.
float crowd_around(const LowPoints& points, glm::ivec2 square) {
  int count = 0;
  int squares = 0;
  SquareRange{square - 1, square + 2}.for_each([&](glm::ivec2 other) {
    count += at(points, other).count;
    squares += static_cast<int>(at(points, other).present());
  });
  return static_cast<float>(count) / static_cast<float>(squares);
}

/// The thickness of the layer that a dense cloud's noise makes of bare ground. Zero among plants.
float noise_around(const LowPoints& points, glm::ivec2 square) {
  constexpr int widest_spread = 130;
  // A few points reach less far from their mean, and are more easily taken for noise when they are
  // grass.
  const bool are_many = at(points, square).count >= LowPoint::many;
  const float thickness_for_spread = are_many ? 0.006F : 0.0045F;
  const int least_squares = are_many ? 4 : 7;
  int sum = 0;
  int squares = 0;
  SquareRange{square - 1, square + 2}.for_each([&](glm::ivec2 other) {
    if (at(points, other).spread > widest_spread) return;
    sum += at(points, other).spread;
    ++squares;
  });
  return squares < least_squares
             ? 0
             : thickness_for_spread * static_cast<float>(sum) / static_cast<float>(squares);
}

}  // namespace

GroundModel::GroundModel(const LowPoints& points, const Marks& ground, glm::ivec2 corner,
                         const SquareRange& range)
    : corner_(corner + range.low), facets_(range.size().x, range.size().y) {
  const Neighbourhood near(points, 5);
  range.for_each([&](glm::ivec2 square) {
    if (!at(points, square).present()) return;
    at(facets_, square - range.low) =
        facet_at(points, square, at(ground, square) != 0, near.nearest(square, 8, ground));
  });
}

// A square whose low point is not ground gets a facet too, as that point may be noise beneath it.
GroundModel::Facet GroundModel::facet_at(const LowPoints& points, glm::ivec2 square,
                                         bool is_on_ground, Neighbours neighbours) {
  if (!is_on_ground && neighbours.size() < 3) return {};
  if (is_on_ground) neighbours.add(glm::vec3(0));
  LocalPlane plane =
      fit_plane(neighbours, is_on_ground ? LevelBand{.height = 0.5F, .slope = 1.5F} : LevelBand{});
  if (is_on_ground) plane.height = 0;
  // Dense clouds show low plants for what they are, and sparse ones need room for what they miss.
  float tolerance = 0.12F + 0.33F / std::sqrt(crowd_around(points, square)) +
                    0.4F * std::min(plane.slope(), 2.0F) + 0.5F * std::min(plane.roughness, 0.5F);
  tolerance = std::max(tolerance, noise_around(points, square));
  const glm::vec3 origin = at(points, square).position();
  return {origin.z + plane.height_at(-glm::vec2(origin)), plane.gradient,
          is_on_ground ? tolerance : 0.8F * tolerance};
}

bool GroundModel::Facet::holds(glm::vec3 point) const {
  const float above = point.z - height - gradient.x * point.x - gradient.y * point.y;
  return above <= tolerance && above >= -1.5F * tolerance;
}

bool GroundModel::is_ground(const glm::dvec3& point) const {
  const glm::ivec2 square(floor_int(point.x), floor_int(point.y));
  const glm::vec3 local(point.x - square.x, point.y - square.y, point.z);
  const auto is_held_by = [&](glm::ivec2 step) {
    const glm::ivec2 place = square - corner_ + step;
    return range_of(facets_).contains(place) &&
           at(facets_, place).holds(local - glm::vec3(step, 0));
  };
  // A square at a cliff's edge has the foot's facet, and the top's is next to it.
  return is_held_by({0, 0}) || is_held_by({local.x < 0.5F ? -1 : 1, 0}) ||
         is_held_by({0, local.y < 0.5F ? -1 : 1});
}

}  // namespace talus::bare_earth
